"""The simulated cell: a stepped simulator, its real-time service, and its arm driver."""
