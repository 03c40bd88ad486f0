"""Each limit at ten times its size, sent to a web process that is short of memory and time."""

import json
import sys

import psutil
import pytest

from memories import limits
from memories.limits import MIB
from tests.faults.calls import KEYWORDS_ONLY, Remote
from tests.support.database import migrated
from tests.support.server import Server

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="limits another process's resources"),
]

SPARE_MEMORY = 150 * MIB
SPARE_CPU_SECONDS = 5
RATE_LIMIT = 60  # A hundredth of the default, ten times which would take minutes to send.


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    env = {**KEYWORDS_ONLY, "BUZZSITE_RATE_LIMIT": RATE_LIMIT}
    with Server(migrated(tmp_path_factory.mktemp("data")), env, only="web") as server:
        yield server


@pytest.fixture(scope="module")
def agent(server):
    return Remote(server, server.token("owner", "scout"))


@pytest.fixture(scope="module")
def session(agent):
    return agent.chat()


@pytest.fixture(autouse=True)
def capped(server, session):
    """Past either cap the process fails the request or is killed."""
    web = psutil.Process(*server.pids("web"))
    for resource, cap in {
        psutil.RLIMIT_DATA: web.memory_info().data + SPARE_MEMORY,
        psutil.RLIMIT_CPU: round(sum(web.cpu_times()[:2])) + SPARE_CPU_SECONDS,
    }.items():
        web.rlimit(resource, (cap, web.rlimit(resource)[1]))
    yield
    assert server.pids("web") == [web.pid]


def text(limit):
    # Just under ten times, so that the limit on a whole request is not what refuses it.
    return "word " * (2 * limit - 100)


def messages(content, count=1):
    return {"messages": [{"role": "user", "content": content}] * count}


def nested(depth):
    return {"text": "Deep", "metadata": json.loads('{"a":' * depth + "1" + "}" * depth)}


CASES = {
    "memory": ("POST memories/", lambda: {"text": text(limits.MEMORY_BYTES)}, "64 KiB"),
    "core": ("PUT core/", lambda: {"text": text(limits.MEMORY_BYTES)}, "64 KiB"),
    "message": ("POST {0.path}messages/", lambda: messages(text(limits.MESSAGE_BYTES)), "1 MiB"),
    "query": ("POST memories/search/", lambda: {"query": text(limits.MESSAGE_BYTES)}, "1 MiB"),
    "file": ("PUT workspace/notes", lambda: {"text": text(limits.FILE_BYTES)}, "1 MiB"),
    "canvas": ("PUT channels/{0.channel}/canvas/", lambda: {"text": text(MIB)}, "1 MiB"),
    "batch": ("POST {0.path}messages/", lambda: messages("Hi", 10_000), "1000"),
    "nesting": ("POST memories/", lambda: nested(10 * limits.JSON_DEPTH), "64 deep"),
}


@pytest.mark.parametrize(("route", "body", "limit"), CASES.values(), ids=CASES)
def test_a_field_is_refused_by_the_name_of_its_limit(agent, session, route, body, limit):
    response = agent.send(*route.format(session).split(), body())

    assert response.status_code in (400, 413)
    assert f" {limit}" in response.json()["error"]["message"].replace(",", "")
    assert agent.texts() == session.history() == []


@pytest.mark.parametrize("declared", [True, False], ids=["with a length", "chunked"])
@pytest.mark.parametrize(("path", "mebibytes"), [("memories/", 10), ("import/", 100)])
def test_a_body_is_refused_by_the_name_of_its_limit(agent, path, mebibytes, declared):
    chunks = [b" " * MIB] * 10 * mebibytes
    headers = {"Content-Length": str(len(chunks) * MIB)} if declared else {}

    response = agent.http.post(path, content=iter(chunks), headers=headers)

    assert response.status_code == 413
    assert f" {mebibytes} MiB" in response.json()["error"]["message"]


def test_requests_past_the_rate_limit_are_refused(server):
    api = Remote(server, server.token("owner", "scout"))

    replies = [api.send("GET", "core/") for _ in range(10 * RATE_LIMIT)]

    assert [reply.status_code for reply in replies[: RATE_LIMIT + 1]] == [200] * RATE_LIMIT + [429]
    assert {reply.status_code for reply in replies} == {200, 429}
    assert f"{RATE_LIMIT} requests a minute" in replies[RATE_LIMIT].json()["error"]["message"]
