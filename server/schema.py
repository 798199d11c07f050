"""`python -m server.schema` prints the API's OpenAPI schema."""

import json
from functools import cache
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from server.api.routes.router import router
from server.messages.stream import SOCKET_MESSAGES


@cache
def build_openapi_schema() -> dict[str, Any]:
    """Return the schema. OpenAPI cannot describe a WebSocket, so its messages are components."""
    schema = get_openapi(title="Pegboard", version="1", routes=router.routes)
    _, socket_schema = models_json_schema(
        [(message, "serialization") for message in SOCKET_MESSAGES],
        ref_template="#/components/schemas/{model}",
    )
    schema["components"]["schemas"] |= socket_schema["$defs"]
    return schema


if __name__ == "__main__":
    print(json.dumps(build_openapi_schema(), indent=2))
