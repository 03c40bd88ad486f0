import asyncio
import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest

from buzzsite.callers.signed_in import is_known
from buzzsite.serving import bodies
from memories import limits
from tests.support.database import migrated
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bodies")
    with Server(migrated(folder), {"BUZZSITE_EMBEDDING_MODEL": "none"}, only="web") as server:
        yield server


@pytest.fixture(scope="module")
def api(server):
    client = server.client(server.token("owner", "assistant"))
    client.headers["Content-Type"] = "application/json"
    return client


def start_request(server, api, line, *headers, body=b""):
    """Send just these bytes, which an HTTP client would refuse to do."""
    headers = ["Host: localhost", f"Authorization: {api.headers['Authorization']}", *headers]
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall("\r\n".join([f"{line} HTTP/1.1", *headers, "", ""]).encode() + body)
    return connection


def answer(connection):
    with connection, closing(http.client.HTTPResponse(connection)) as response:
        response.begin()
        return response.status, response.read()


def test_a_chunked_body_is_read_whole(api):
    response = api.post("memories/", content=iter([b'{"text": "Sent ', b'in chunks."}']))

    assert response.request.headers["Transfer-Encoding"] == "chunked"
    assert response.json()["text"] == "Sent in chunks."


@pytest.mark.parametrize(
    ("path", "limit", "name"),
    [("memories/", limits.REQUEST_BYTES, "10 MiB"), ("import/", limits.IMPORT_BYTES, "100 MiB")],
)
def test_an_oversized_body_is_refused_before_it_is_sent(server, api, path, limit, name):
    request = start_request(server, api, f"POST /api/v1/{path}", f"Content-Length: {limit + 1}")

    status, body = answer(request)

    error = json.loads(body)["error"]
    assert (status, error["code"], error["field"]) == (413, "too_large", None)
    assert name in error["message"]


def test_an_oversized_chunked_body_is_refused_and_the_client_can_go_on(api):
    response = api.post("memories/", content=(b" " * limits.MIB for _ in range(11)))

    assert response.status_code == 413
    assert "10 MiB" in response.json()["error"]["message"]
    assert api.get("memories/").status_code == 200


def test_a_body_of_exactly_the_limit_is_accepted(api):
    body = b'{"text": "At the limit."}'.ljust(limits.REQUEST_BYTES)

    assert api.post("memories/", content=body).status_code == 201


def test_unfinished_uploads_hold_up_nobody_and_save_nothing(server, api):
    unfinished = ("POST /api/v1/memories/", "Content-Type: application/json", "Content-Length: 99")
    with ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        for _ in range(100):
            stack.enter_context(start_request(server, api, *unfinished, body=b'{"text": "Cut."}'))
        statuses = pool.map(lambda _: api.get("memories/").status_code, range(32))
        assert set(statuses) == {200}

    assert "Cut." not in api.get("memories/").text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/v1/import/", 401),
        ("/v1/chat/completions", 401),
        ("/mcp", 401),
        ("/knowledge/import/", 403),
    ],
)
@pytest.mark.parametrize("chunked", [False, True])
def test_a_strangers_upload_is_refused_before_it_is_read(server, path, status, chunked):
    stranger = httpx.Client(headers={"Authorization": "Bearer bz_unknown"}, verify=False)
    framing = "Transfer-Encoding: chunked" if chunked else "Content-Length: 9000000"
    body = b"ffffff\r\n" + b" " * 100_000 if chunked else b""

    request = start_request(
        server, stranger, f"POST {path}", framing, "Cookie: sessionid=unknown1", body=body
    )

    assert answer(request)[0] == status


@pytest.mark.parametrize("pause", [60, 0.01], ids=["stalled", "dripping"])
def test_a_body_that_does_not_arrive_in_time_is_dropped(monkeypatch, pause):
    monkeypatch.setattr(bodies, "PATIENCE_SECONDS", 0.05)
    sent = []

    async def receive():
        await asyncio.sleep(pause)
        return {"type": "http.request", "body": b" ", "more_body": True}

    async def send(event):
        sent.append(event)

    scope = {"path": "/api/v1/import/", "headers": []}
    asyncio.run(bodies.call_with_whole_body(None, scope, receive, send, trust=None))

    assert sent[0]["status"] == 408
    assert (b"connection", b"close") in sent[0]["headers"]


def test_somebody_signed_in_is_known_without_a_token(client, rf, owner):
    client.force_login(owner)
    assert not is_known(rf.post("/"))
    rf.cookies = client.cookies
    assert is_known(rf.post("/"))


def test_a_query_string_that_is_not_percent_encoded_is_a_bad_request(server, api):
    status, _ = answer(start_request(server, api, "GET /api/v1/memories/?user_id=José"))

    assert status == 400
