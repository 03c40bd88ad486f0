"""Buddy itself writes what we import and reads what we export, in each of its five stores."""

from datetime import datetime

from sessions_app.models import Message
from tests.memories.exchange.conftest import buddy
from tests.memories.exchange.moving import bring, command, held, stored
from tests.memories.exchange.reading import utc


def memory_of(store, table):
    return buddy("memory.v2.memory", "Memory")(db=store.memories(table))


def user_memory(text, **fields):
    return buddy("memory.v2.schema", "UserMemory")(memory=text, **fields)


def test_rows_that_buddy_wrote_go_to_each_users_notebook(store, agent):
    theirs = memory_of(store, store.default_table)
    said = {"input": "J'aime le thé 🍵", "last_updated": datetime.fromisoformat("2025-03-04T05:06")}
    tea = theirs.add_user_memory(user_memory("Likes tea 🍵", topics=["food"], **said), "ana")
    theirs.add_user_memory(user_memory("Is vegetarian"), "ben")
    theirs.add_user_memory(user_memory("Has no user"))

    for _ in range(2):
        command("import", agent, store.url)
        assert held(agent) == {
            "ana": {"Likes tea 🍵"},
            "ben": {"Is vegetarian"},
            "": {"Has no user"},
        }
    [memory] = stored(agent, account__user_id="ana")
    assert (memory.key, memory.topics) == (f"buddy/{tea}", ["food"])
    assert (memory.metadata, memory.created_at) == ({"input": said["input"]}, utc(2025, 3, 4, 5, 6))

    theirs.replace_user_memory(tea, user_memory("Likes coffee now"), "ana")
    command("import", agent, store.url)
    assert held(agent)["ana"] == {"Likes coffee now"}


def test_buddy_reads_our_export_and_goes_on_writing(store, agent):
    tea = {"key": "buddy/7", "topics": ["food"], "metadata": {"input": "Thé 🍵", "extra": 1}}
    bring(
        agent,
        [
            {"text": "Likes tea 🍵", "user_id": "cy", "updated_at": "2025-03-04T05:06Z", **tea},
            {"text": "Same id, other user", "user_id": "di", "key": "buddy/7"},
            {"text": "Said in private", "user_id": "cy", "channel": "dm"},
            {"text": "The owner's", "key": "own"},
        ],
    )
    url = f"{store.url}?table=exported"
    for _ in range(2):
        command("export", agent, f"--to={url}")

    theirs = memory_of(store, "exported")
    assert [memory.to_dict() for memory in theirs.get_user_memories("cy")] == [
        {
            "memory_id": "7",
            "memory": "Likes tea 🍵",
            "topics": ["food"],
            "input": "Thé 🍵",
            "last_updated": "2025-03-04T05:06:00",
        }
    ]
    assert [memory.memory for memory in theirs.get_user_memories("di")] == ["Same id, other user"]
    assert [memory.memory for memory in theirs.get_user_memories()] == ["The owner's"]
    theirs.add_user_memory(user_memory("Added by Buddy"), "cy")
    latest = theirs.search_user_memories(user_id="cy", retrieval_method="last_n", limit=1)
    assert [memory.memory for memory in latest] == ["Added by Buddy"]

    command("import", agent, url)
    assert len(stored(agent)) == 5


def test_sessions_that_buddy_stored_become_history(store, agent):
    message = buddy("models.message", "Message")
    run = buddy("run.response", "RunResponse")(
        messages=[
            message(role="system", content="Be kind."),
            message(role="user", content="Hello ☃"),
            message(role="assistant", content="Hi."),
        ]
    )
    session = buddy("storage.session.agent", "AgentSession")(
        session_id="s1", user_id="eve", agent_id="a", memory={"runs": [run.to_dict()]}
    )
    storage = store.sessions("chats")
    storage.create()
    storage.upsert(session)

    command("import", agent, f"{store.url}?table=chats")
    messages = Message.objects.filter(notebook__account__user_id="eve").order_by("position")
    assert [(m.role, m.content) for m in messages] == [("user", "Hello ☃"), ("assistant", "Hi.")]
