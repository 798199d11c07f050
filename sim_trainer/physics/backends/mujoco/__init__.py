"""MuJoCo on the CPU: the backend of every evaluation and of the simulated cell."""
