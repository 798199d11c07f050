"""Policy evaluation: simulated trials at the audit timestep, scored from the true state."""
