"""The cell file, device diagnostics, and the processes that serve hardware devices."""
