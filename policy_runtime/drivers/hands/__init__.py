"""Hand drivers, which implement `HandDriver`, and their servo bus."""
