"""Calibration algorithms for cell set-up. They process readings, and command no motion."""
