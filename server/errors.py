"""Errors that map to their own HTTP status code. Any other `PegboardError` maps to 409."""

from collections.abc import Iterator
from contextlib import contextmanager

from policy_runtime.errors import PegboardError


class NotFoundError(PegboardError):
    """The requested resource does not exist (HTTP 404)."""


class InvalidInputError(PegboardError):
    """The request is invalid regardless of the cell's state (HTTP 422)."""


@contextmanager
def convert_to_invalid_input() -> Iterator[None]:
    """Re-raise any `PegboardError` as an `InvalidInputError` with the same message."""
    try:
        yield
    except PegboardError as error:
        raise InvalidInputError(str(error)) from None
