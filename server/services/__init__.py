"""Single-purpose services, which `server.bootstrap` constructs and the routes call."""
