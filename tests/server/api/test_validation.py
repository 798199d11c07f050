"""Errors map to status codes, and invalid requests get one sentence per field."""

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import Field

from policy_runtime.errors import PegboardError
from policy_runtime.ipc.worker import WorkerUnavailableError
from server.api.error_handlers import install_error_handlers
from server.errors import InvalidInputError, NotFoundError
from server.messages.base import Message, Name


class Order(Message):
    name: Name
    trial_count: int = Field(default=1, ge=1)
    parts: list[Name] = Field(default=["cylinder"], min_length=1)


@pytest.fixture(scope="module")
def client():
    app = FastAPI()
    install_error_handlers(app)

    @app.post("/")
    def submit_order(order: Order, limit: int = 1):
        return order

    return TestClient(app)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            {"name": "a\tb"},
            {"name": "A name cannot hold line breaks, tabs or other control characters."},
        ),
        ({"name": "  "}, {"name": "A value is required."}),
        ({"trial_count": "many"}, {"trial_count": "Must be a whole number."}),
        ({"parts": []}, {"parts": "Must have at least 1 item, not 0."}),
        (
            {"trial_count": 0, "parts": ["a", "b" * 101], "colour": 1},
            {
                "trial_count": "Must be at least 1.",
                "parts.1": "Must have at most 100 characters.",
                "colour": "There is no such field.",
            },
        ),
    ],
)
def test_each_invalid_field_gets_a_sentence(client, changes, expected):
    response = client.post("/", json={"name": "Tuesday"} | changes)
    assert response.status_code == 422
    assert response.json()["fields"] == expected
    assert response.json()["detail"] == " ".join(map(": ".join, expected.items()))


def test_errors_outside_body_fields_are_described(client):
    response = client.post("/?limit=x", json={"name": "Tuesday"})
    assert response.json()["detail"] == "limit: Must be a whole number."
    response = client.post("/", content="{", headers={"Content-Type": "application/json"})
    assert response.json()["detail"] == "The request body is not valid JSON."
    assert client.post("/").json()["detail"] == "The request body must be a JSON object."


@pytest.mark.parametrize(
    ("base_class", "expected_status_code"),
    [
        (PegboardError, 409),
        (NotFoundError, 404),
        (InvalidInputError, 422),
        (WorkerUnavailableError, 503),
    ],
)
def test_error_subclass_has_the_status_code_of_its_base_class(base_class, expected_status_code):
    class DerivedError(base_class):
        pass

    app = FastAPI()
    install_error_handlers(app)

    @app.get("/")
    def raise_error():
        raise DerivedError("The cause.")

    response = TestClient(app).get("/")
    assert (response.status_code, response.json()) == (
        expected_status_code,
        {"detail": "The cause."},
    )
