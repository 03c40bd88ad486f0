"""What a person asks not to be kept is answered, and then neither learned nor recalled."""

import json

import pytest

from sessions_app.tools import call_tool
from tests.support.api import run_worker
from tests.support.tools import bind


def recalled(api, chat):
    """Everything that a later turn or search could be given."""
    chat.say("What do I take every morning?")
    run_worker()
    found = api.post("messages/search/", {"query": "sertraline"})["results"]
    kept = [api.texts(state=state) for state in ("active", "pending")]
    return json.dumps([chat.prompt(), chat.state()["summary"], found, kept])


@pytest.mark.parametrize(
    "said",
    [
        ["I take sertraline every morning. Please don't save that."],
        ["Off the record: I take sertraline every morning."],
        ["Plan my week. <private>I take sertraline every morning.</private>"],
        ["I take sertraline every morning.", "please don't remember that"],
        ["I take sertraline every morning.", "Forget that."],
        ["Remember that I take sertraline every morning.", "oops, that was off the record"],
        ["Can I tell you something off the record?", "I take sertraline every morning."],
        ["Nothing from this chat should be remembered.", "Hi", "I take sertraline every morning."],
        ["I take sertraline every morning.", "Forget this conversation", "yes"],
        ["Stop remembering things", "Remember that I take sertraline every morning."],
        ["I take sertraline every morning.", "Don't keep anything from this chat", "yes"],
    ],
)
@pytest.mark.parametrize("at_once", [False, True])
def test_it_is_neither_learned_nor_recalled(api, chat, said, at_once):
    messages = []
    for text in said:
        reply = "Sertraline is common." if "sertraline" in text else "Shall I forget it?"
        messages += [{"role": "user", "content": text}, {"role": "assistant", "content": reply}]
    for batch in [messages] if at_once else [[message] for message in messages]:
        chat.post(*batch)
        run_worker()
    assert "sertraline" not in recalled(api, chat).lower()


def test_a_message_in_another_chat_does_not_use_up_the_request(api):
    api.configure(thread_scoped_sessions=True)
    health, quiz, hobbies = (api.chat(thread=name) for name in ("health", "quiz", "hobbies"))
    health.say("Can I tell you something off the record?")
    quiz.say("What is the capital of Peru?")
    hobbies.say("I keep bees.")
    health.say("I take sertraline every morning.")
    health.say("I live in Ghent.")
    run_worker()
    assert sorted(api.texts()) == ["I keep bees.", "I live in Ghent."]


def test_the_turn_itself_is_answered_with_its_tool_results(api, chat):
    said = "Off the record, I take sertraline. Can I drink?"
    assert chat.post({"role": "user", "content": said})["commands"] == []
    chat.tool("lookup", "Alcohol adds to drowsiness.")
    assert [m["content"] for m in chat.context()["history"]] == [
        said,
        "Alcohol adds to drowsiness.",
    ]
    chat.reply("Better not.")
    assert chat.context()["history"] == []


def test_old_history_is_kept_off_the_record_too(api, chat):
    said = ["I take sertraline every morning.", "Don't save that.", "Between us, sertraline helps."]
    chat.post(*({"role": "user", "content": text} for text in said), history=True)
    assert "sertraline" not in recalled(api, chat)


def test_what_stands_outside_the_tags_is_learned(api, chat):
    chat.say("I live in Ghent. <private>My landlord is Mr Voss.</private>")
    run_worker()
    assert api.texts() == ["I live in Ghent."]


@pytest.mark.parametrize("ending", ["next", "resume", "reset"])
def test_learning_goes_on_afterwards(api, chat, ending):
    chat.say(
        "The next message is off the record" if ending == "next" else "Let's go off the record"
    )
    chat.say("I live in Lyon.")
    if ending == "resume":
        chat.command("Back on the record.")
    elif ending == "reset":
        api.post(f"{chat.path}reset/")
    chat.say("I live in Ghent.")
    run_worker()
    assert (api.texts(), api.memories()[0]["version"]) == (["I live in Ghent."], 1)


def test_other_chats_stay_on_the_record(api, chat):
    chat.command("Nothing from this chat should be remembered.")
    api.chat("other").say("I live in Ghent.")
    run_worker()
    assert api.texts() == ["I live in Ghent."]


def test_taking_back_a_correction_leaves_what_was_known(api, chat):
    api.save("I live in Ghent.")
    chat.command("Update my city to Lyon")
    chat.command("Don't save that.")
    assert api.texts() == ["I live in Ghent."]


def test_taking_back_a_repeat_leaves_the_memory(api, chat):
    api.save("I live in Ghent.")
    chat.say("I live in Ghent.")
    chat.command("Don't save that.")
    assert api.texts() == ["I live in Ghent."]


def test_a_file_that_is_not_to_be_saved_erases_no_memory(api, chat):
    chat.say("I live in Ghent. Write my landlord a letter.")
    chat.reply("Here is the draft. Shall I save it as a file?")
    chat.say("No, don't save it.")
    run_worker()
    assert api.texts() == ["I live in Ghent."]


@pytest.mark.parametrize("tool", ["remember", "write_task"])
def test_the_agent_cannot_save_it_either(api, chat, tool):
    chat.say("Off the record, I take sertraline.")
    assert call_tool(bind(chat), tool, {"text": "Takes sertraline."}).failed
    chat.reply("Understood.")
    assert "sertraline" not in recalled(api, chat)


def test_any_of_that_also_asks_about_the_turns_before(api, chat):
    for text in ("I take sertraline every morning.", "I live in Ghent."):
        chat.say(text)
        run_worker()
    assert "sertraline" in chat.command("Don't save any of that")["reply"]
    assert api.texts() == ["I take sertraline every morning."]
    chat.command("yes")
    assert "sertraline" not in recalled(api, chat).lower()
