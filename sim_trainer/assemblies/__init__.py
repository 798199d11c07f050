"""The geometry of parts and sockets: built-in, generated and user-defined."""
