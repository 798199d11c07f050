"""Validation of a job request's partial config, with an error message for each invalid field."""

from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from server.messages.training import JobRequest
from server.validation import InvalidFieldsError, describe_errors
from sim_trainer.jobs.kinds import JOB_KINDS
from sim_trainer.learning.config import PartSelectionConfig


def parse_config(request: JobRequest) -> PartSelectionConfig:
    """Return `request.config` merged into the defaults of the request's job kind.

    Raises:
        InvalidFieldsError: A setting is unknown or invalid.
    """
    config_class = JOB_KINDS[request.kind].config_class
    try:
        return config_class.model_validate(
            _merge_config(config_class().model_dump(), request.config)
        )
    except ValidationError as error:
        errors = [_suggest_setting(request, details) for details in error.errors()]
        raise InvalidFieldsError(describe_errors(errors, "config")) from None


def _merge_config(defaults: Any, overrides: Any) -> Any:
    """Merge recursively, so that a partly given group keeps the job kind's other defaults."""
    if not (isinstance(defaults, dict) and isinstance(overrides, dict)):
        return overrides
    return defaults | {
        key: _merge_config(defaults.get(key), value) for key, value in overrides.items()
    }


def _suggest_setting(request: JobRequest, error: Any) -> Any:
    """Give Pydantic's error for an unknown key a message that names the closest valid key."""
    if error["type"] != "extra_forbidden":
        return error
    *group_names, key = error["loc"]
    model: Any = JOB_KINDS[request.kind].config_class
    for name in group_names:
        model = model.model_fields[name].annotation
    message = f"A {request.kind} job has no such setting"
    if matches := get_close_matches(key, model.model_fields, 1):
        message += f" (did you mean {matches[0]}?)"
    return error | {"type": "unknown_setting", "msg": message}
