"""Rigid-body simulation of the hand, the part and the socket, behind one backend interface."""
