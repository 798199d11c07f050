"""The implementations of `PhysicsBackend`. `physics.registry` selects among them."""
