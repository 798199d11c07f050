"""Drivers for real devices. Each imports its maker's library only when it is opened."""
