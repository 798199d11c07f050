"""The routes under /api. Their docstrings appear in the OpenAPI description."""
