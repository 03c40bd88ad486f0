import asyncio
import hashlib
import uuid
from datetime import UTC, datetime, timedelta

import pytest

pytest.importorskip("langchain_openai", reason="It needs the extra buzzsite[peers].")

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from buzzsite.client import Client, Invalid
from buzzsite.client.langgraph import Store
from tests.support.scripted_model import Reply
from tests.support.talking import last_prompt

pytestmark = pytest.mark.slow


@tool
def save_memory(fact: str, runtime: ToolRuntime) -> str:
    """Save a fact about the user."""
    user = runtime.config["configurable"]["user"]
    runtime.store.put(("memories", user), str(uuid.uuid4()), {"content": fact})
    return "Saved."


@tool
def search_memory(query: str, runtime: ToolRuntime) -> str:
    """Search what is known about the user."""
    user = runtime.config["configurable"]["user"]
    return str([item.value for item in runtime.store.search(("memories", user), query=query)])


def test_an_agent_carries_a_fact_from_one_chat_to_the_next(connection, memory, user, model):
    def chat(who, words, call):
        agent = create_agent(
            ChatOpenAI(model="scripted"),
            [save_memory, search_memory],
            store=Store(connection, user_at=1),
            checkpointer=InMemorySaver(),
        )
        model.says(Reply(calls=[call]), "OK.")
        config = {"configurable": {"thread_id": str(uuid.uuid4()), "user": who}}
        agent.invoke({"messages": [{"role": "user", "content": words}]}, config)
        return last_prompt(model)

    chat(user, "I have a beagle.", ("save_memory", {"fact": "Has a beagle called Biscuit."}))
    assert [saved.text for saved in memory.memories()] == ["Has a beagle called Biscuit."]
    asking = "What is my pet's name?", ("search_memory", {"query": "dog"})
    assert "Biscuit" in chat(user, *asking)
    assert "Biscuit" not in chat(f"not-{user}", *asking)


def test_it_answers_as_langgraphs_own_store_does(server):
    def use(store):
        store.put(("notes", "ann"), "a", {"text": "tea", "stars": 3, "tags": ["hot"]})
        store.put(("notes", "ann"), "a", {"text": "Tea", "stars": 4, "tags": ["hot"]})
        store.put(("notes", "ann", "old"), "a", {"text": "Tea", "stars": 2})
        store.put(("notes", "bo"), "b\n" * 200, {"stars": 5, "by": {"name": "Zoë", "age": 30}})
        store.put(("notes", "bo"), hashlib.sha256(b"gone").hexdigest(), {"stars": 1})
        store.put(("prompts",), "main", {})
        store.delete(("notes", "bo"), hashlib.sha256(b"gone").hexdigest())
        store.delete(("notes", "bo"), "never")
        searches = [
            store.search(()),
            store.search(("note",)),
            store.search(("notes", "ann")),
            store.search(("notes",), filter={"stars": {"$gte": 4}}),
            store.search(("notes",), filter={"by": {"name": "Zoë"}}),
            store.search(("notes",), filter={"tags": ["hot"], "stars": {"$ne": 3}}),
        ]
        return [
            [sorted((i.namespace, i.key, repr(i.value)) for i in found) for found in searches],
            len(store.search(("notes",), limit=2, offset=2)),
            asyncio.run(store.aget(("notes", "ann"), "a")).value,
            store.get(("notes", "bo"), "a"),
            store.list_namespaces(),
            store.list_namespaces(max_depth=1),
            store.list_namespaces(prefix=("*", "ann"), limit=1, offset=1),
            store.list_namespaces(suffix=("bo",)),
        ]

    with Client(server.url, server.token("graph", "notes")) as client:
        assert use(Store(client, user_at=1)) == use(InMemoryStore())
        assert [user.user_id for user in client.users()] == ["ann", "bo"]


def test_the_owners_corrections_reach_the_agent(memory):
    store = Store(memory)
    store.put(("m",), "words", {"kind": "Memory", "content": {"content": "Lives in Oslo."}})
    store.put(("m",), "fields", {"city": "Oslo"})
    for saved in memory.memories():
        memory.update(saved.id, "Lives in Bergen.")
    assert store.get(("m",), "words").value["content"] == {"content": "Lives in Bergen."}
    assert store.get(("m",), "fields").value == {"content": "Lives in Bergen."}


def test_an_evicted_item_comes_back_by_name(memory, caplog):
    store = Store(memory)
    for number in range(6):  # The server's cap is 5.
        store.put(("m",), str(number), {"text": f"Note {number}."})
    assert "cap is reached" in caplog.text
    assert store.get(("m",), "0").value == {"text": "Note 0."}


def test_a_read_renews_an_items_life_until_it_has_ended(memory):
    store, now = Store(memory), datetime.now(UTC)
    store.put(("m",), "offer", {"text": "Ten percent off."}, ttl=600, index=False)
    assert store.search(("m",), query="percent") == []
    [saved] = memory.memories()
    memory.update(saved.id, expires_at=now + timedelta(minutes=60))
    store.get(("m",), "offer")
    assert memory.get(saved.id).expires_at > now + timedelta(minutes=599)
    memory.update(saved.id, expires_at=now - timedelta(minutes=1))
    assert (store.get(("m",), "offer"), store.search(("m",))) == (None, [])


def test_a_client_of_one_user_cannot_be_asked_to_serve_them_all(memory):
    with pytest.raises(Invalid, match="user_at"):
        Store(memory, user_at=1)
