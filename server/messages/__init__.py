"""The messages of the HTTP API and the stream socket.

Their class and field names are public. Units are SI, with angles in radians, unless a name ends in
another unit. Field docstrings become the descriptions in the OpenAPI schema.
"""
