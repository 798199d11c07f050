"""Tracking of the object's and the socket's masks from frame to frame."""
