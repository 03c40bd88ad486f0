"""A second owner, a second agent and a second end user can read and change nothing of the first."""

import uuid

import pytest

from memories.access import OPERATOR
from memories.actions.tokens import revoke_token
from memories.models import Notebook
from tests.support.api import Api, run_worker

SECRET = "The vault is behind the painting."


@pytest.fixture(params=["another owner", "another agent", "another end user", "the owner's own"])
def pair(request, owner, stranger):
    other = {
        "another owner": lambda: Api(stranger, "scout", user_id="ann"),
        "another agent": lambda: Api(owner, "other", user_id="ann"),
        "another end user": lambda: Api(owner, "scout", user_id="bo"),
        "the owner's own": lambda: Api(owner, "scout"),
    }[request.param]()
    return Api(owner, "scout", user_id="ann"), other


def test_what_is_forbidden_looks_exactly_like_what_is_missing(pair):
    first, other = pair
    memory, chat = first.save(SECRET)["id"], first.chat("private")
    message = chat.say(SECRET)
    trace, mine = chat.context()["trace"], other.chat("mine")
    text, said = {"text": "x"}, {"messages": [{"role": "user", "content": "x"}]}
    attempts = [
        (memory, "GET", "memories/ID/", None),
        (memory, "PATCH", "memories/ID/", text),
        (memory, "DELETE", "memories/ID/", None),
        (memory, "GET", "memories/ID/history/", None),
        (memory, "POST", "memories/ID/restore/", {}),
        (chat.channel, "GET", "channels/ID/", None),
        (chat.channel, "GET", "channels/ID/messages/", None),
        (chat.channel, "GET", "channels/ID/canvas/", None),
        (chat.channel, "PUT", "channels/ID/canvas/", text),
        (chat.channel, "POST", "sessions/", {"channel": "ID"}),
        (chat.channel, "POST", "memories/", {"text": "x", "channel": "ID"}),
        (chat.channel, "POST", "messages/search/", {"query": "vault", "channel": "ID"}),
        (message, "POST", "memories/search/", {"query": "vault", "message": "ID"}),
        (message, "POST", f"{mine.path}context/", {"message": "ID"}),
        (chat.id, "GET", "sessions/ID/", None),
        (chat.id, "GET", "sessions/ID/messages/", None),
        (chat.id, "POST", "sessions/ID/messages/", said),
        (chat.id, "POST", "sessions/ID/context/", {}),
        (chat.id, "POST", "sessions/ID/reset/", {}),
        (chat.id, "POST", f"{mine.path}takeover/", {"session": "ID"}),
        (trace, "GET", "traces/ID/", None),
    ]
    for real, method, path, body in attempts:
        replies = []
        for pk in (real, str(uuid.uuid4())):
            sent = body and {name: pk if value == "ID" else value for name, value in body.items()}
            replies.append(other.call(method, path.replace("ID", pk), sent, expect=404))
        assert replies[0] == replies[1], path
    assert (first.texts(), chat.history()) == ([SECRET], [SECRET])


def test_nothing_shows_in_anothers_lists_searches_or_context(pair):
    first, other = pair
    first.save(SECRET, key="vault")
    first.put("core/", {"text": SECRET})
    first.chat("home", kind="dm").say(SECRET)
    run_worker()
    theirs = other.chat("home", kind="dm")
    theirs.say("Where is the vault?")
    assert "painting" not in theirs.prompt()
    assert "painting" not in str(other.post("messages/search/", {"query": "vault"}))
    assert other.texts() == other.search("vault") == []

    other.save("Mine is empty.", key="vault")
    assert first.texts(key="vault") == [SECRET]


def test_a_token_bound_to_an_end_user_can_pick_no_other(api, owner):
    api.for_user("bo").save(SECRET)
    ann = Api(owner, "scout", bound="ann")
    ann.save("Ann's own")
    assert api.for_user("ann").texts() == ["Ann's own"]
    ann.get("memories/", user_id="bo", expect=404)
    ann.delete("users/bo/", expect=404)
    assert [user["user_id"] for user in ann.get("users/")["results"]] == ["ann"]


def test_an_agents_token_reaches_no_owner_route_and_no_other_agent(api, owner, chat):
    Api(owner, "other")
    api.get("memories/", agent="other", expect=404)
    api.get("agents/", expect=404)
    api.patch("agents/scout/", {"review_learned": False}, expect=404)
    api.put(f"channels/{chat.channel}/agents/other/", expect=404)
    api.delete(f"channels/{chat.channel}/", expect=404)


def test_a_body_cannot_choose_the_notebook(api):
    error = api.post("memories/", {"text": "x", "user_id": "ann"}, expect=400)["error"]
    assert error["field"] == "user_id"
    assert "?user_id=" in error["message"]


def test_an_empty_user_id_is_refused_and_a_missing_one_when_required(api):
    assert api.get("memories/", user_id="", expect=400)["error"]["field"] == "user_id"
    api.configure(require_user_id=True)
    assert api.get("memories/", expect=400)["error"]["field"] == "user_id"
    assert api.get("users/")["results"] == api.for_user("ann").memories() == []


def test_reading_as_an_unknown_end_user_stores_nothing(api):
    nobody = api.for_user("nobody")
    assert nobody.texts() == nobody.search("anything") == []
    assert Notebook.objects.count() == 1


def test_a_revoked_token_and_a_disabled_owner_stop_at_once(api, owner_api, owner):
    revoke_token(actor=OPERATOR, token=api.token)
    assert api.get("memories/", expect=401)["error"]["code"] == "unauthorized"
    owner.is_active = False
    owner.save()
    owner_api.get("agents/", expect=401)
