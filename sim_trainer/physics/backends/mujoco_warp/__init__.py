"""MuJoCo Warp: the MuJoCo model, stepped for thousands of scenes at once on a GPU."""
