"""RGB-D camera drivers, which implement `CameraDriver`."""
