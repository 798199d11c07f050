"""Reads a cell file, and writes calibration results into it."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from policy_runtime.cell.config import CalibrationConfig, CellConfig
from policy_runtime.drivers.registry import DEVICE_KINDS, load_config_class
from policy_runtime.errors import PegboardError
from policy_runtime.utils.atomic_files import open_atomic

EXAMPLE_CELL_PATH = Path(__file__).with_name("lab.toml")
MAX_CELL_FILE_BYTES = 100_000
_MAX_REPORTED_ERROR_COUNT = 40


def read_cell_config(path: Path) -> CellConfig:
    """Parse and validate a cell file. Errors quote no values, because any may be the password."""
    try:
        tables = tomllib.loads(_read_text(path))
    except (ValueError, RecursionError) as error:
        raise PegboardError(
            f"{path} is not TOML: {error}. Text goes in straight quotes, and decimals take a point."
        ) from None
    try:
        return CellConfig.model_validate(tables, context=path.absolute().parent)
    except ValidationError as error:
        messages = dict.fromkeys(
            _format_validation_error(details, tables)
            for details in error.errors()[:_MAX_REPORTED_ERROR_COUNT]
        )
        raise PegboardError("\n  ".join([f"Correct the cell file {path}:", *messages])) from None


def save_calibration(path: Path, cell: CellConfig, **changes: Any) -> CellConfig:
    """Write `changes` to the `[calibration]` table, and return `cell` with them applied.

    A value of None removes its key. The file keeps its comments, and any edits made since `cell`
    was read.
    """
    calibration = CalibrationConfig.model_validate(cell.calibration.model_dump() | changes)
    read_cell_config(path)  # Raises if an edit has made the file invalid.
    document = tomlkit.parse(_read_text(path))
    table = document.setdefault("calibration", tomlkit.table())
    for key, value in calibration.model_dump(mode="json", include=set(changes)).items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    try:
        # The file contains a password, so no copy may be more readable than the original.
        with open_atomic(path.resolve(), preserve_permissions=True) as file:
            file.write(document.as_string().encode("utf-8"))
    except OSError as error:
        raise PegboardError(
            f"Cannot write to the cell file ({error.strerror}). Make its directory writable, then "
            "repeat this step."
        ) from None
    return cell.model_copy(update={"calibration": calibration})


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CELL_FILE_BYTES:
            raise PegboardError(
                f"{path} is over {MAX_CELL_FILE_BYTES} bytes, the limit for a cell file."
            )
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise PegboardError(
            f"Cannot read {path} ({error.strerror}). `pegboard cell {path}` writes an example."
        ) from None
    except UnicodeError:
        raise PegboardError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def _format_validation_error(error: ErrorDetails, tables: dict[str, Any]) -> str:
    """Return one line that names the invalid key, the problem and the field's hint."""
    *table_path, key = [part for part in error["loc"] if isinstance(part, str)][:2]
    fields = _get_table_class(table_path, tables).model_fields
    dotted_key = ".".join([*table_path, key])
    if error["type"] == "extra_forbidden":
        matches = get_close_matches(key, fields, 1)
        hint = f"Did you mean {matches[0]}?" if matches else f"The keys are {', '.join(fields)}."
        return f"{dotted_key} is unknown. {hint}"
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "value_error" and not table_path:
        return f"[{dotted_key}]: {message}."
    hint = fields[key].description or ""
    if dotted_key == "format" and re.fullmatch(r"[2-9]|[1-9]\d+", str(error["input"])):
        return "format is later than 1, which this Pegboard reads. Upgrade Pegboard."
    if error["input"] == "" or error["type"] == "string_pattern_mismatch":
        return f"{dotted_key} is {'not valid' if error['input'] else 'empty'}. {hint}"
    if error["type"] == "missing":
        is_array_element = isinstance(error["loc"][-1], int)
        return f"{dotted_key} {'has too few values' if is_array_element else 'is missing'}. {hint}"
    return f"{dotted_key}: {message[0].lower()}{message[1:]}. {hint}".strip()


def _get_table_class(table_path: list[str], tables: dict[str, Any]) -> Any:
    """Return the model class of the named table, or `CellConfig` for an empty `table_path`."""
    if not table_path:
        return CellConfig
    table_name = table_path[0]
    if table_name in DEVICE_KINDS:
        return load_config_class(table_name, tables[table_name]["driver"])
    return CellConfig.model_fields[table_name].annotation
