"""Rigid-body transforms and the pinhole camera model."""
