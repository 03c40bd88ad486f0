import json
import sqlite3
from contextlib import closing

import pytest

from memories.access import OPERATOR
from memories.exchange.importers import read_location
from sessions_app.actions.forgetting.withhold import redact_message
from sessions_app.models import Message, Session
from tests.memories.exchange.moving import bring, held
from tests.memories.exchange.reading import utc
from tests.support.api import run_worker

NOON = int(utc(2025, 3, 4, 12).timestamp())


def said(role, content, **more):
    return {"role": role, "content": content, "created_at": NOON, **more}


FIRST = [
    said("system", "You are kind."),
    said("user", "Remember that I am allergic to kiwi."),
    said("assistant", None, tool_calls=[{"id": "1"}]),
    said("tool", "Saved.", tool_name="save"),
    said("assistant", "Noted."),
]
SECOND = [said("user", FIRST[1]["content"], from_history=True), said("user", "I live in Cork.")]
SUMMARIES = {"ana": {"s1": {"summary": "Ana's secrets"}}, "ben": {"s1": {"summary": "Ben's diet"}}}


@pytest.fixture
def import_runs(agent, tmp_path):
    def run(*runs):
        path = tmp_path / "sessions.db"
        path.unlink(missing_ok=True)
        memory = {
            "runs": [{"messages": messages} for messages in runs],
            "summaries": SUMMARIES,
            "memories": {"ben": {"1": {"memory": "Deleted since"}}},
        }
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE chats (session_id, user_id, memory)")
            database.execute("INSERT INTO chats VALUES ('s1', 'ben', ?)", [json.dumps(memory)])
        return bring(agent, read_location(str(path)))

    return run


def contents():
    return [message.content for message in Message.objects.order_by("position")]


def test_a_session_becomes_its_users_history_and_teaches_nothing(api, agent, import_runs):
    import_runs(FIRST, SECOND)
    run_worker()
    chat = api.for_user("ben").chat("buddy/s1", kind="dm")
    assert chat.history() == [FIRST[1]["content"], "Noted.", "I live in Cork."]
    assert chat.state()["summary"] == "Ben's diet"
    assert {message.created_at for message in Message.objects.all()} == {utc(2025, 3, 4, 12)}
    assert not held(agent)


def test_importing_again_adds_only_what_was_said_since(import_runs):
    assert import_runs(FIRST).messages == 3
    assert import_runs(FIRST).messages == 0
    assert import_runs(FIRST, SECOND).messages == 1
    assert contents() == [FIRST[1]["content"], "Saved.", "Noted.", "I live in Cork."]


def test_a_redacted_message_is_not_put_back(import_runs):
    import_runs(FIRST)
    redact_message(actor=OPERATOR, message=Message.objects.get(role="user"))
    import_runs(FIRST)
    assert "kiwi" not in str(contents())


def test_a_session_that_tells_of_something_forgotten_loses_buddys_summary(api, import_runs):
    ben = api.for_user("ben")
    ben.delete(f"memories/{ben.save('I live in Cork.')['id']}/")
    import_runs(FIRST, SECOND)
    assert Session.objects.get().summary == ""
