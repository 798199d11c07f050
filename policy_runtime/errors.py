"""The base class of user-facing errors."""


class PegboardError(Exception):
    """An error that the user can correct. Its message names the cause and the remedy."""
