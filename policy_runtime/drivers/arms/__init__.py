"""Robot arm drivers, which implement `ArmDriver`."""
