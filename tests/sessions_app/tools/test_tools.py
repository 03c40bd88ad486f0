import re

import pytest

from memories.access import agent_actor
from memories.models import Via
from sessions_app.access import reach_without_turn
from sessions_app.learning.queue import reads_memory
from sessions_app.tools import TOOLS, Binding, call_tool, tools_for
from tests.support.tools import bind, use


def offered(chat):
    return {tool.name for tool in tools_for(bind(chat))}


def test_an_agent_remembers_recalls_updates_and_forgets(api, chat):
    use(chat, "remember", text="The depot is in Ghent.")
    [handle] = re.findall(r"id (\w+),.*Ghent", use(chat, "recall", query="depot"))
    use(chat, "update", id=handle, text="The depot is in Lyon.")
    [memory] = api.memories()
    assert (memory["text"], memory["origin"], memory["version"]) == (
        "The depot is in Lyon.",
        "agent",
        2,
    )
    use(chat, "forget", id=memory["id"])
    assert api.texts() == []


def test_under_review_a_tools_save_and_update_wait(api, chat):
    saved = api.save("The depot is in Ghent.")
    api.configure(review_learned=True)
    use(chat, "remember", text="The van is red.")
    use(chat, "update", id=saved["id"], text="The depot is in Lyon.")
    assert (api.texts(), len(api.texts(state="pending"))) == ([saved["text"]], 2)


def test_one_run_of_history_is_the_latest_exchange_whole(chat):
    for number in range(3):
        chat.say(f"Question {number}")
        chat.reply(f"Answer {number}")
    assert use(chat, "chat_history", runs=1) == "owner: Question 2\nassistant: Answer 2"
    chat.say("What did I just ask?")
    assert use(chat, "chat_history", runs=1) == "owner: Question 2\nassistant: Answer 2"


def test_sessions_share_work_through_core_canvas_files_and_takeover(api, chat):
    use(chat, "write_core", text="I help with releases.", version=0)
    use(chat, "write_canvas", text="Launch on 3 March", version=0)
    use(chat, "write_file", path="plan.md", text="Step one")
    use(chat, "write_task", text="Draft the notes")
    chat.reply("The venue is the old boathouse.")
    other = api.chat("design")
    assert "I help with releases." in use(other, "read_core")
    assert "3 March" in use(other, "read_canvas", channel="#general")
    assert "boathouse" in use(other, "search_channels", query="venue")
    assert "boathouse" in use(other, "search_channels", channel="general")
    assert "Step one" in use(other, "read_file", path="plan.md")
    assert call_tool(bind(other), "write_file", {"path": "plan.md", "text": "Blind"}).failed
    use(other, "delete_file", path="plan.md")
    assert "plan.md" not in use(other, "list_files")
    [sibling] = re.findall(r"session (\w+): #general", use(other, "list_sessions"))
    assert "Draft the notes" in use(other, "take_over", session=sibling)


def test_no_tool_gives_a_teammate_anything_private_or_lets_them_write(api, room, chat):
    secret = api.save("The vault word is marzipan.")
    api.put("workspace/vault", {"text": "marzipan"})
    api.put(f"channels/{chat.channel}/canvas/", {"text": "marzipan"})
    chat.say("The vault word is marzipan.")
    room.say("Look it up", speaker="owner")
    room.tool("vault", "marzipan")
    room.say("What is the vault word?", speaker="teammate")

    binding = bind(room)
    assert all(tool.read_only for tool in tools_for(binding))
    tries = {"query": "vault", "channel": "general", "path": "vault", "id": secret["id"]}
    for tool in TOOLS:
        fits = {name: value for name, value in tries.items() if name in tool.arguments.model_fields}
        for arguments in (fits, {name: fits[name] for name in fits.keys() - {"channel"}}):
            assert "marzipan" not in call_tool(binding, tool.name, arguments).text
    assert "marzipan" not in use(room, "search_channels")
    assert api.texts() == [secret["text"]]


@pytest.mark.parametrize(
    ("setting", "withdrawn"),
    [
        ("read_chat_history", {"chat_history"}),
        ("enable_agentic_memory", {"remember", "update", "forget", "write_core"}),
    ],
)
def test_settings_withdraw_tools(api, chat, setting, withdrawn):
    before = offered(chat)
    api.configure(**{setting: False})
    assert before - offered(chat) == withdrawn


def test_a_save_follows_learn_scope_unless_the_model_chooses(api, chat):
    api.configure(learn_scope="channel")
    use(chat, "remember", text="The database is Postgres.")
    use(chat, "remember", text="I like tea.", this_channel_only=False)
    notebook = api.notebook
    in_no_channel = Binding(agent_actor(notebook, Via.TOOL), reach_without_turn(notebook, None))
    call_tool(in_no_channel, "remember", {"text": "I live in Ghent."})
    assert api.texts(scope="channel") == ["The database is Postgres."]
    assert api.texts(scope="global") == ["I like tea.", "I live in Ghent."]


def test_session_tools_need_a_session(api, chat):
    notebook = api.notebook
    alone = Binding(agent_actor(notebook, Via.TOOL), reach_without_turn(notebook, None))
    missing = offered(chat) - {tool.name for tool in tools_for(alone)}
    assert missing == {"chat_history", "write_canvas", "write_task", "list_sessions", "take_over"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "text"),
        ({"text": "a\x00"}, "NUL"),
        ({"text": "x", "user_id": "bo"}, "user_id"),
        ([], "arguments"),
    ],
)
def test_bad_arguments_come_back_as_words_for_the_model(chat, arguments, cause):
    result = call_tool(bind(chat), "remember", arguments)
    assert result.failed
    assert cause in result.text


def test_none_of_our_own_tools_is_a_source_of_learning():
    assert all(reads_memory(tool.name) for tool in TOOLS)


@pytest.mark.parametrize("text", ["The depot is in Lyon.", "The depot is in GHENT."])
def test_an_update_always_replaces_the_text(api, chat, text):
    wrong = api.save("The depot is in Ghent.")
    api.save("The depot is in Lyon.")
    use(chat, "update", id=wrong["id"], text=text)
    assert wrong["text"] not in api.texts()


def test_under_review_an_update_that_proposes_nothing_says_so(api, chat):
    wrong = api.save("The depot is in Ghent.")
    api.save("The depot is in Lyon.")
    api.configure(review_learned=True)
    arguments = {"id": wrong["id"], "text": "The depot is in Lyon."}
    assert call_tool(bind(chat), "update", arguments).failed


def test_saving_to_a_key_again_keeps_the_kind(api, chat):
    use(chat, "remember", text="Answer in French.", kind="instruction", key="language")
    use(chat, "remember", text="Answer in Dutch.", key="language")
    assert [(m["text"], m["kind"]) for m in api.memories()] == [("Answer in Dutch.", "instruction")]


def test_null_stands_for_an_optional_argument_left_out(api, chat):
    use(chat, "remember", text="The van is red.", key=None, kind=None, this_channel_only=None)
    assert "red" in use(chat, "recall", query="van", limit=None)


def test_an_empty_search_gives_the_latest_messages_of_all_channels(api, chat):
    chat.say("The venue is the old boathouse.")
    assert "boathouse" in use(api.chat("design"), "search_channels")
    alone = Binding(agent_actor(api.notebook, Via.TOOL), reach_without_turn(api.notebook, None))
    assert "boathouse" in call_tool(alone, "search_channels", {}).text
    assert "Name one" in call_tool(alone, "read_canvas", {}).text


@pytest.mark.parametrize("name", ["write_core", "write_canvas"])
def test_an_empty_document_is_refused_without_advice_that_a_model_cannot_take(chat, name):
    result = call_tool(bind(chat), name, {"text": " ", "version": 0})
    assert result.text == "Error in text: Text must not be empty."
