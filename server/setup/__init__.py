"""Set-up state: which steps a cell has passed, and whether its camera is still in place."""
