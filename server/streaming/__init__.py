"""The WebSocket stream: status messages and encoded sensor frames for each viewer."""
