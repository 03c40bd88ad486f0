"""The OpenAPI schema is valid, and generated requests get no reply that it does not describe."""

import hypothesis
import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture
def application(real):
    """As Django's test client does, keep requests from closing the test's connection."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def real(api, chat, teammate):
    """Values that name something that exists, by the path segment before them or by field."""
    memory = api.save("Staging is at staging.acme.example.")["id"]
    message, sibling = chat.say("Where is staging?"), api.chat("design")
    api.put(f"{sibling.path}task/", {"text": "Drawing the logo."})
    api.put("workspace/notes", {"text": "Notes"})
    api.put("core/", {"text": "I help with releases."})
    api.for_user("ann").save("I like tea.")
    return {
        **{"memories": memory, "channels": chat.channel, "sessions": chat.id, "users": "ann"},
        **{"traces": chat.context()["trace"], "agents": "scout", "people": "teammate"},
        **{"workspace": "notes", "channel": chat.channel, "session": sibling.id},
        **{"message": message, "reply_to": message, "version": 1},
    }


def aim(case, real, *, exactly):
    """Point a request at real records. `exactly` also drops what would be refused at the door."""
    segments = case.path.split("/")
    for name in case.path_parameters or {}:
        before = segments[segments.index(f"{{{name}}}") - 1]
        case.path_parameters[name] = real.get(before, case.path_parameters[name])
    case.query = {**(case.query or {}), "agent": "scout"}
    case.query.pop("user_id", None)
    if exactly:
        case.headers.pop("If-Match", None)
        for fields in (case.query, case.body):
            if isinstance(fields, dict):
                fields.update({name: real[name] for name in fields.keys() & real.keys()})


def draw(cases, count, check):
    @hypothesis.given(cases)
    @hypothesis.settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def run(case):
        check(case)

    run()


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")
    assert "save_memory" in (tmp_path / "schema.yml").read_text()


def test_every_request_body_has_an_example():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    has_example = {
        operation["operationId"]: any("examples" in form for form in body["content"].values())
        for operations in paths.values()
        for operation in operations.values()
        if (body := operation.get("requestBody"))
    }
    assert has_example["import_memories"]
    assert [name for name, found in has_example.items() if not found] == []


@pytest.mark.parametrize(
    ("query", "accept", "start"),
    [
        ("", "*/*", b"openapi:"),
        ("", "application/json", b"{"),
        ("?format=json", "*/*", b"{"),
        ("?format=yaml", "*/*", b"openapi:"),
        ("?format=openapi", "*/*", b"openapi:"),
    ],
)
def test_the_schema_is_served_in_the_format_asked_for(client, db, query, accept, start):
    response = client.get(f"/api/schema/{query}", headers={"Accept": accept})
    assert response.status_code == 200
    assert response.content.startswith(start)
    assert b"save_memory" in response.content


@pytest.mark.slow
def test_generated_requests_get_only_the_replies_described(application, owner_api, real, settings):
    settings.RATE_LIMIT = 0
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    schema.app = application
    operations = [result.ok() for result in schema.get_all_operations()]
    succeeded = set()

    def check(case):
        aim(case, real, exactly=case.meta.generation.mode.is_positive)
        with transaction.atomic():  # So that no request erases what the next one needs.
            response = case.call(headers={"Authorization": f"Bearer {owner_api.secret}"})
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        if response.status_code < 300:
            succeeded.add(case.operation.label)

    for operation in operations:
        for examples in operation.get_strategies_from_examples():
            draw(examples, 1, check)
        draw(operation.as_strategy(), 15, check)
        draw(operation.as_strategy(schemathesis.GenerationMode.NEGATIVE), 15, check)

    never = {operation.label for operation in operations} - succeeded
    assert len(never) <= len(operations) / 10, f"These were always refused: {never}"
