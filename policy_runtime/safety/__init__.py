"""The safety layer between a controller and the arm: limits, force checks and the deadman."""
