"""The worker services of hardware devices. Each one runs in its own process."""
