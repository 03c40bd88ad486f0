import json

import pytest

from memories import limits
from memories.models import Memory
from sessions_app.models import Message


def message(content, **fields):
    return {"messages": [{"role": "user", "content": content, **fields}]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\x00b", "NUL"), ("a\ud800b", "surrogate"), ("", "empty"), (" \n", "empty")],
)
def test_unstorable_text_gets_the_same_400_on_every_path(api, chat, text, cause):
    errors = [
        api.call(method, path, body, expect=400)["error"]
        for method, path, body in [
            ("POST", "memories/", {"text": text}),
            ("POST", "memories/", {"text": "x", "topics": [text]}),
            ("POST", "memories/search/", {"query": text}),
            ("POST", "messages/search/", {"query": text}),
            ("POST", "channels/", {"name": text}),
            ("POST", f"{chat.path}messages/", message(text)),
            ("POST", f"{chat.path}context/", {"query": text}),
            ("PUT", "core/", {"text": text}),
            ("PUT", "workspace/a", {"text": text}),
        ]
    ]
    assert {error["code"] for error in errors} == {"invalid"}
    assert all(cause in error["message"] and error["field"] for error in errors)
    assert not Memory.objects.exists()


@pytest.mark.parametrize("name", ["user_id", "agent", "app", "key", "after"])
def test_a_nul_in_the_query_string_is_refused(api, name):
    assert api.get("memories/", expect=400, **{name: "a\x00"})["error"]["field"] == name


def test_each_size_limit_holds_to_the_byte_and_is_named(api, chat):
    for method, path, body, limit in [
        ("POST", "memories/", lambda text: {"text": text}, limits.MEMORY_BYTES),
        ("PUT", "core/", lambda text: {"text": text}, limits.MEMORY_BYTES),
        ("PUT", "workspace/a", lambda text: {"text": text}, limits.FILE_BYTES),
        ("POST", f"{chat.path}messages/", message, limits.MESSAGE_BYTES),
    ]:
        text = "é " * (limit // 3) + "x" * (limit % 3)
        api.call(method, path, body(text))
        error = api.call(method, path, body(text + "x"), expect=413)["error"]
        assert limits.size_name(limit) in error["message"]
        assert error["field"] in ("text", "messages[0].content")


def test_a_call_takes_a_thousand_messages_and_no_more(chat):
    one = {"role": "assistant", "content": "x"}
    assert "1000" in chat.post(*[one] * 1001, expect=413)["error"]["message"]
    assert len(chat.post(*[one] * 1000)["ids"]) == 1000


@pytest.mark.parametrize("depth", [65, 100_000])
def test_deep_json_is_refused(api, depth):
    body = b'{"text": "x", "metadata": ' + b'{"a":' * (depth - 1) + b"1" + b"}" * depth
    assert "64" in api.post("memories/", body, expect=400)["error"]["message"]


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b"\xff\xfe{", b'{"text": NaN}', b'{"text": 1e999}', b"9" * 5000]
)
def test_a_malformed_body_is_refused(api, body):
    assert api.post("memories/", body, expect=400)["error"]["code"] == "malformed_json"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("text", 7),
        ("text", None),
        ("kind", "rumour"),
        ("scope", "everywhere"),
        ("topics", "one"),
        ("topics", ["t"] * 51),
        ("key", "k" * 256),
        ("app", "two\nlines"),
        ("pinned", "perhaps"),
        ("observed_at", "yesterday"),
        ("observed_at", "0001-01-01T00:00:00+14:00"),
        ("observed_at", "9999-12-31T00:00:00Z"),
        ("colour", "red"),
    ],
)
def test_a_bad_field_is_named(api, field, value):
    assert api.post("memories/", {"text": "x", field: value}, expect=400)["error"]["field"] == field
    assert not Memory.objects.exists()


def test_channel_scope_needs_a_channel_that_exists(api):
    for fields, status in [({}, 400), ({"channel": "nowhere"}, 404)]:
        error = api.post("memories/", {"text": "x", "scope": "channel", **fields}, expect=status)
        assert error["error"]["field"] == "channel"


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ({"role": "robot", "content": "x"}, "messages[2].role"),
        ({"role": "user", "content": ""}, "messages[2].content"),
        ({"role": "user", "content": "x"}, "messages[2].speaker"),
        ("text", "messages[2]"),
    ],
)
def test_a_rejected_batch_stores_nothing_and_runs_no_command(api, chat, bad, field):
    command = {"role": "user", "content": "Remember that I prefer tea."}
    guest = {"role": "user", "content": "Hello", "speaker": "guest"}
    assert chat.post(command, guest, bad, expect=400)["error"]["field"] == field
    assert not Message.objects.exists()
    assert api.texts() == api.search("tea") == []


def test_unknown_routes_methods_and_types_get_errors_of_the_one_shape(api, client):
    headers = {"Authorization": f"Bearer {api.secret}"}
    for response, status in [
        (api.send("GET", "nothing/"), 404),
        (api.send("GET", "memories/not-an-id/"), 404),
        (api.send("PUT", "memories/"), 405),
        (client.get("/api/v1/memories/"), 401),
        (client.post("/api/v1/memories/", {"text": "x"}, headers=headers), 415),
    ]:
        assert response.status_code == status
        assert json.loads(response.content)["error"].keys() == {"code", "message", "field"}
