"""The student policy: its networks, its bundle format, and its inputs and outputs."""
