"""Tactile sensor drivers, which implement `TactileDriver`."""
