"""The HTTP and WebSocket API: middleware, dependencies and routes."""
