"""JSON Schemas for a recording's JSON topics, in the subset that Foxglove and Lichtblick parse."""

from typing import Any

_SCALAR_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def infer_json_schema(value: Any) -> dict[str, Any]:
    """Return the schema of a decoded JSON value. Null and an empty array imply no type."""
    if isinstance(value, list):
        return {"type": "array", "items": infer_json_schema(value[0]) if value else {}}
    if not isinstance(value, dict):
        return {} if value is None else {"type": _SCALAR_TYPES[type(value)]}
    properties, pattern_properties = {}, {}
    for name, field in value.items():
        schema = infer_json_schema(field)
        if schema.get("items", schema).get("type") in (None, "array"):
            # The viewers reject a topic that has a matrix or an untyped field in `properties`.
            pattern_properties[f"^{name}$"] = schema
        else:
            properties[name] = schema
    return {"type": "object", "properties": properties, "patternProperties": pattern_properties}
