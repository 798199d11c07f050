"""The cell as the server sees it: its processes, devices, state and motion permits."""
