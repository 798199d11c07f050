"""Isaac Gym, run in a worker process under the Python interpreter that has it installed."""
