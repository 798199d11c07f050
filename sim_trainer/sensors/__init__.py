"""Simulated camera and tactile sensors, rendered on the CPU."""
