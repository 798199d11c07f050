"""Converts validation errors to one sentence per field, which the page shows beside it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from server.errors import InvalidInputError

MAX_REPORTED_FIELDS = 5
_MESSAGES_BY_TYPE = {
    "missing": "A value is required.",
    "extra_forbidden": "There is no such field.",
    "model_attributes_type": "Must be a JSON object.",
    "model_type": "Must be a JSON object.",
}
_REPLACEMENTS = {
    r"^(Value error|Assertion failed), ": "",
    r"^\w+ should ": "Must ",
    r", (unable to parse|got a number).*| after validation": "",
    r"greater than or equal to": "at least",
    r"less than or equal to": "at most",
    r"a valid integer": "a whole number",
    r"a valid (tuple|list)": "a list",
    r"a valid ": "a ",
}


class InvalidFieldsError(InvalidInputError):
    """`fields` maps dotted paths in the request to sentences. The path "" is the whole request."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(fields)
        self.fields = fields

    def __str__(self) -> str:
        return " ".join(f"{path}: {text}" if path else text for path, text in self.fields.items())


def describe_errors(errors: Sequence[Mapping[str, Any]], *prefix: str) -> dict[str, str]:
    """Convert Pydantic's `errors()` to the `fields` of `InvalidFieldsError`, under `prefix`."""
    fields: dict[str, str] = {}
    for error in errors[:MAX_REPORTED_FIELDS]:
        if error["type"] == "json_invalid":
            return {"": "The request body is not valid JSON."}
        fields.setdefault(".".join(map(str, (*prefix, *error["loc"]))), _format_message(error))
    return fields


def _format_message(error: Mapping[str, Any]) -> str:
    if not error["loc"] and error["type"] in _MESSAGES_BY_TYPE:
        return "The request body must be a JSON object."
    if error["type"] == "string_too_short" and error["ctx"]["min_length"] == 1:
        return _MESSAGES_BY_TYPE["missing"]
    message = _MESSAGES_BY_TYPE.get(error["type"], error["msg"])
    for pattern, replacement in _REPLACEMENTS.items():
        message = re.sub(pattern, replacement, message)
    return f"{message[:1].upper()}{message[1:].removesuffix('.')}."
