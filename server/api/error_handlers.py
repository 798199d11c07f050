"""Converts errors to HTTP responses whose body is a `Problem`."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerUnavailableError
from server.errors import InvalidInputError, NotFoundError
from server.validation import InvalidFieldsError, describe_errors

_STATUS_CODES: dict[type[PegboardError], int] = {
    NotFoundError: 404,
    InvalidInputError: 422,
    WorkerUnavailableError: 503,
    PegboardError: 409,
}
"""The first class that matches applies, so the base class is last."""


def get_status_code(error: PegboardError) -> int:
    return next(code for error_type, code in _STATUS_CODES.items() if isinstance(error, error_type))


def create_problem_response(status_code: int, detail: str, **extra_fields: object) -> Response:
    body = json.dumps({"detail": detail, **extra_fields})
    return Response(body, status_code, media_type="application/json")


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(PegboardError)
    async def handle_pegboard_error(request: Request, error: PegboardError) -> Response:
        return create_problem_response(get_status_code(error), str(error))

    @app.exception_handler(InvalidFieldsError)
    async def handle_invalid_fields(request: Request, error: InvalidFieldsError) -> Response:
        return create_problem_response(get_status_code(error), str(error), fields=error.fields)

    @app.exception_handler(RequestValidationError)
    async def handle_invalid_request(request: Request, error: RequestValidationError) -> Response:
        # Each location starts with "body", "query", "path" or "header".
        errors = [details | {"loc": details["loc"][1:]} for details in error.errors()]
        return await handle_invalid_fields(request, InvalidFieldsError(describe_errors(errors)))
