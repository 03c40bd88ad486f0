import io
import logging

import pytest
from celery.app.trace import LOG_FAILURE
from django.urls import path
from django.utils.log import log_response

from buzzsite.logs import ContentFreeFormatter

CANARY = "canary-" + "7f3a"  # In two parts, since a stack frame shows its line of source.
logger = logging.getLogger("tests.content_free")


def crash(request, name):
    raise ValueError(CANARY)


urlpatterns = [path("files/<path:name>", crash)]


@pytest.fixture
def log():
    """What is logged, after a plain handler has had its turn with the same record."""
    plain, safe = logging.StreamHandler(io.StringIO()), logging.StreamHandler(io.StringIO())
    safe.setFormatter(ContentFreeFormatter())
    root = logging.getLogger()
    root.addHandler(plain)
    root.addHandler(safe)
    yield safe.stream.getvalue
    root.removeHandler(plain)
    root.removeHandler(safe)
    assert CANARY in plain.stream.getvalue()
    assert CANARY not in safe.stream.getvalue()


def test_an_exception_shows_its_type_stack_and_causes(log):
    try:
        try:
            {}[CANARY]
        except KeyError as error:
            error.add_note(CANARY)
            raise ExceptionGroup(CANARY, [OSError(28, CANARY)]) from error
    except ExceptionGroup:
        logger.exception("Learning failed for message %s.", 12)

    for expected in ("message 12", "KeyError", "ExceptionGroup", "OSError (errno 28)", __file__):
        assert expected in log()


def test_an_exception_given_as_an_argument_shows_its_type(log):
    logger.error("It failed: %s", ValueError(CANARY))
    logger.error(TypeError(CANARY))

    assert log() == "It failed: ValueError\nTypeError\n"


def test_an_exception_already_written_into_the_message_is_taken_out(log):
    error = ValueError(CANARY)
    logger.error(f"It failed: {error}\nfuture: <Task {CANARY}>", exc_info=error)

    assert log().startswith("It failed: ValueError\nTraceback")


def test_a_failed_task_keeps_its_name_and_id(log):
    fields = {"name": "learn", "id": "42", "description": "raised", "exc": repr(KeyError(CANARY))}
    logger.error(LOG_FAILURE, fields)

    assert "Task learn[42] raised" in log()


@pytest.mark.parametrize(
    "target", ["/knowledge/?q=", "/api/v1/workspace/my notes/", "/accounts/setup/"]
)
def test_private_parts_of_an_address_are_hidden(log, target):
    logger.warning("Slow: %s", target + CANARY)

    assert log().startswith(f"Slow: {target[:10]}")


@pytest.mark.urls(__name__)
def test_a_failed_request_is_named_by_its_route(log, client):
    client.raise_request_exception = False

    assert client.get(f"/files/{CANARY}?q={CANARY}").status_code == 500
    assert "500 GET /files/<path:name>" in log()
    assert "in crash" in log()


@pytest.mark.urls(__name__)
def test_a_request_that_matches_no_route_shows_no_path(log, client):
    response = client.get(f"/{CANARY}")
    del response._has_been_logged
    log_response(
        "Lost: %s", CANARY, response=response, request=response.wsgi_request, logger=logger
    )

    assert "404 GET (no route)" in log()
