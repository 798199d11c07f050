"""Results tables, export files and replay data, computed from stored trials."""
