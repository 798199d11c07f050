"""The base class and the field types that all messages share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


def _reject_control_characters(name: str) -> str:
    if any(character < " " for character in name):
        raise ValueError("a name cannot hold line breaks, tabs or other control characters")
    return name


Matrix = Annotated[list[list[float]], Field(description="A 4×4 transform, row by row.")]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    AfterValidator(_reject_control_characters),
]
Speed = Annotated[
    float, Field(ge=0.25, le=1, description="A fraction of the guard's speed limits.")
]
MAX_ID = 2**63 - 1
"""The largest integer that SQLite stores."""


class Message(BaseModel):
    """Base class of all messages. Unknown fields are errors."""

    model_config = ConfigDict(
        extra="forbid",
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Problem(Message):
    """The body of every error response."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    detail: str
    """The cause and the remedy, as plain text."""
    fields: dict[str, str] = Field(default={})
    """For invalid input: a message for each invalid field, by its dotted path."""
