"""Sources of the student's training data."""
