"""Each client leaves something, the server restarts once, and each finds it again."""

from contextlib import suppress
from importlib import import_module

import pytest

from tests.support.scripted_model import Reply
from tests.support.talking import (
    complete,
    in_chat,
    last_prompt,
    last_sent,
    stored,
    streamed_text,
    use_tool,
)


def peer(name):
    """Its own tests' module, which skips if the peer is not installed."""
    return import_module(f"tests.buzzsite.client.test_{name}")


def buddy_agent(connection):
    buddy, memory = peer("buddy"), connection.for_user("restart-buddy")
    store = buddy.Memory(db=buddy.MemoryDb(memory))
    return buddy.chatty(memory, memory=store, user_id=memory.user_id, enable_agentic_memory=True)


@pytest.fixture(scope="module")
def calling(server, tokens, connection, official, scripted, peers_use_the_scripted_model):
    """The model's call of a tool, which is still open when the server restarts."""
    scripted.scripts["chat"].clear()
    fact = {"text": "Invoices go out on the 3rd."}
    use_tool(server.url, tokens["agent"], "remember", fact, user="restart-mcp")
    complete(official, "Remember that I prefer bullet points.", user="restart-plain")
    scripted.says("Seventeen.")
    chat = in_chat(official, "numbers")
    streamed_text(complete(chat, "Pick a number.", user="restart-stream", stream=True))
    scripted.says(Reply(calls=[("weather", {})]))
    calling = complete(official, "Is it wet?", user="restart-tools").choices[0].message
    with suppress(pytest.skip.Exception):
        agent = buddy_agent(connection)
        agent.memory.add_user_memory(peer("buddy").UserMemory("Loves hiking"), agent.user_id)
        agent.run("My name is Alice.")
    with suppress(pytest.skip.Exception):
        peer("openai_agents").run(scripted, connection.for_user("restart-agents"), "I am Alice.")
    server.restart()
    return calling


pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("calling")]


def test_the_mcp_client_recalls_what_it_saved(server, tokens):
    found = use_tool(server.url, tokens["agent"], "recall", {"query": "bills"}, user="restart-mcp")
    assert "the 3rd" in found


def test_the_openai_client_keeps_its_memory(official, model):
    headers = {"X-Buzzsite-Channel": "elsewhere"}
    complete(official, "Sum it up.", user="restart-plain", extra_headers=headers)
    assert "bullet points" in last_sent(model)[0]["content"]


def test_a_streamed_conversation_goes_on(official, model):
    chat = in_chat(official, "numbers")
    assert streamed_text(complete(chat, "Double it.", user="restart-stream", stream=True))
    assert [m["content"] for m in last_sent(model)[1:]] == [
        "Pick a number.",
        "Seventeen.",
        "Double it.",
    ]


def test_an_open_tool_call_is_completed(official, model, connection, calling):
    result = {"role": "tool", "tool_call_id": calling.tool_calls[0].id, "content": "Wet."}
    complete(official, "Is it wet?", calling, result, user="restart-tools")
    assert stored(connection.for_user("restart-tools")) == ["Is it wet?", "", "Wet.", "OK."]


def test_a_new_buddy_agent_has_the_history_and_the_memories(connection, model):
    buddy_agent(connection).run("Who am I?")
    assert "My name is Alice." in last_prompt(model)
    assert "Loves hiking" in last_prompt(model)


def test_a_new_runner_has_the_history(connection, model):
    peer("openai_agents").run(model, connection.for_user("restart-agents"), "Who am I?")
    assert [m["content"] for m in last_sent(model)] == ["I am Alice.", "OK.", "Who am I?"]
