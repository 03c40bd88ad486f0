import json

import pytest

from sessions_app.chat.answer import MOST_TOOL_ROUNDS, NO_TOOLS
from sessions_app.models import Message, Why
from tests.buzzsite.pages.visitor import shown
from tests.support.scripted_model import Reply

RECALL = Reply(calls=[("recall", {"query": "invoices"})])


def stream_of(*deltas, finish="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks += [{"choices": [{"finish_reason": finish}]}] if finish else []
    return Reply(raw="".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode())


def test_reply_streams_in_pieces_and_is_recorded_with_its_trace(visitor, chat, model):
    model.says("Good morning to you.")
    events = visitor.say(chat.channel, "Hello")
    assert [kind for kind, _ in events].count("more") > 1
    assert (shown(events), events[-1][0]) == ("Good morning to you.", "done")
    assert chat.history() == ["Hello", "Good morning to you."]
    assert Message.objects.get(role="assistant").trace is not None


def test_tool_result_reaches_the_model_and_the_trace(visitor, api, chat, model):
    memory = api.save("Invoices go out on the 3rd.")
    model.says(RECALL, "On the 3rd.")
    events = visitor.say(chat.channel, "Look it up, please.")
    assert ("tool", "recall") in events
    assert "Invoices go out on the 3rd." in model.requests["chat"][1]["messages"][-1]["content"]
    [entry] = Message.objects.get(role="assistant", in_history=True).trace.entries.all()
    assert (str(entry.memory_id), entry.why) == (memory["id"], Why.RECALLED)

    api.delete(f"memories/{memory['id']}/")
    assert "Invoices" not in Message.objects.get(role="tool").content


def test_model_that_never_stops_calling_tools_is_made_to_answer(visitor, chat, model):
    model.says(*[lambda request: RECALL if "tools" in request else "I give up."] * 20)
    assert shown(visitor.say(chat.channel, "Hello")) == "I give up."
    assert len(model.requests["chat"]) == MOST_TOOL_ROUNDS + 1


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        ({"name": "recall", "arguments": '{"query": '}, "not valid JSON"),
        ({"name": "recall", "arguments": "[" * 5000}, "not valid JSON"),
        ({"name": "recall", "arguments": "[]"}, "Error in arguments"),
        ({"name": "no\x00such\ntool", "arguments": "{}"}, "no such tool"),
    ],
)
def test_bad_tool_call_is_explained_to_the_model(visitor, chat, model, function, complaint):
    model.says(stream_of({"tool_calls": [{"function": function}]}), "Sorry.")
    assert shown(visitor.say(chat.channel, "Hello")) == "Sorry."
    assert complaint in model.requests["chat"][1]["messages"][-1]["content"]


def test_server_that_takes_no_tools_still_answers(visitor, chat, model):
    model.says(Reply(status=400), "Hi.")
    events = visitor.say(chat.channel, "Hello")
    assert (shown(events), ("note", NO_TOOLS) in events) == ("Hi.", True)
    assert ["tools" in request for request in model.requests["chat"]] == [True, False]


def test_model_that_takes_tools_only_without_reasoning_keeps_them(visitor, chat, model):
    model.says(Reply("Tools need reasoning_effort to be 'none'.", status=400), RECALL, "Hi.")
    assert shown(visitor.say(chat.channel, "Hello")) == "Hi."
    offers = [(r.get("reasoning_effort"), "tools" in r) for r in model.requests["chat"]]
    assert offers == [(None, True), ("none", True), ("none", True)]


def test_thinking_is_never_streamed_or_recorded(visitor, chat, model):
    model.says("  <think>They seem tired.</think>\nSleep <b>well</b>, 1 < 2 <")
    events = visitor.say(chat.channel, "Hello")
    assert shown(events) == "Sleep <b>well</b>, 1 < 2 <"
    assert "tired" not in str(events)
    assert chat.history()[-1] == "Sleep <b>well</b>, 1 < 2 <"


def test_thinking_without_an_opening_tag_is_taken_back(visitor, chat, model):
    model.says("They seem tired.</think>Sleep well.")
    assert shown(visitor.say(chat.channel, "Hello")) == chat.history()[-1] == "Sleep well."


@pytest.mark.parametrize(
    ("reply", "explanation"),
    [
        (Reply(status=500), "The model server failed."),
        (Reply(status=429), "slow down"),
        (Reply("<think>Hm.</think>"), "answered nothing"),
        (Reply(raw=b"<html>"), "not in the form"),
        (Reply(raw=b"data: [1]\n\n"), "not in the form"),
        (Reply(raw=b'data: {"error": {"message": "Hello"}}\n\n'), "The model server failed."),
        (stream_of({"content": 7}), "not in the form"),
        (stream_of({"content": "Half a"}, finish=None), "cut off"),
    ],
)
def test_failure_is_told_and_the_turn_can_be_asked_again(visitor, chat, model, reply, explanation):
    model.says(reply, "Here I am.")
    kind, text = visitor.say(chat.channel, "Hello")[-1]
    assert kind == "failed"
    assert explanation in text
    assert chat.history() == ["Hello"]
    assert "Ask again" in visitor.read("channel", chat.channel)

    turn = Message.objects.get().pk
    visitor.submit("answer", turn)
    assert chat.history() == ["Hello", "Here I am."]
    visitor.submit("answer", turn, expect=409)


def test_reply_at_the_token_limit_is_kept_and_said_to_be_cut(visitor, chat, model):
    model.says(Reply("The first half", calls=[("write_task", {"text": "x"})], finish="length"))
    assert visitor.say(chat.channel, "Hello")[-1] == ("failed", "The model's reply was cut off.")
    assert (chat.history()[-1], chat.state()["task"]) == ("The first half", "")


def test_a_refusal_is_shown_and_a_filtered_reply_is_said_to_be(visitor, chat, model):
    model.says(stream_of({"refusal": "I cannot."}), Reply("One\u2028two", finish="content_filter"))
    assert shown(visitor.say(chat.channel, "Hello")) == "I cannot."
    kind, text = visitor.say(chat.channel, "Count")[-1]
    assert (kind, "filter" in text, chat.history()[-1]) == ("failed", True, "One\u2028two")


def test_reasoning_goes_back_with_its_calls_in_this_turn_and_the_next(visitor, api, chat, model):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    call = {"id": "a", "function": {"name": "list_files", "arguments": "{}"}, **signed}
    thoughts = ({"reasoning_content": text} for text in ("The vault ", "is in Ghent."))
    model.says(stream_of(*thoughts, {"tool_calls": [call]}), "None.", "Good.")
    memory = api.save("The vault is in Ghent.")
    visitor.say(chat.channel, "Any files?")
    visitor.say(chat.channel, "Thanks")
    for request in model.requests["chat"][1:]:
        [calling] = [message for message in request["messages"] if "tool_calls" in message]
        assert calling["reasoning_content"] == "The vault is in Ghent."
        assert calling["tool_calls"] == [call | {"type": "function"}]

    api.delete(f"memories/{memory['id']}/")
    visitor.say(chat.channel, "Bye")
    assert "Ghent" not in json.dumps(model.requests["chat"][-1])


def test_memory_forgotten_while_the_model_speaks_stays_out_of_later_turns(
    visitor, api, chat, model
):
    memory = api.save("The vault is in Ghent.")
    model.says("The vault is in Ghent.")
    stream = visitor.ask_for(
        visitor.send(chat.channel, "Where is it?").json()["answer"]
    ).streaming_content
    next(stream)
    api.delete(f"memories/{memory['id']}/")
    list(stream)
    assert chat.history()[-1] == "The vault is in Ghent."
    chat.say("Anything else?")
    assert "Ghent" not in chat.prompt()


def test_command_is_answered_without_the_model(visitor, api, chat, model):
    assert visitor.say(chat.channel, "Remember that invoices go out on the 3rd.") is None
    assert chat.history()[-1].startswith("Got it.")
    assert len(api.texts()) == 1
    assert model.requests["chat"] == []


def test_listing_goes_when_a_listed_memory_is_forgotten(visitor, api, chat):
    memory = api.save("The vault is in Ghent.")
    visitor.say(chat.channel, "What do you remember?")
    assert "Ghent" in visitor.read("channel", chat.channel)
    api.delete(f"memories/{memory['id']}/")
    assert "Ghent" not in visitor.read("channel", chat.channel)


def test_without_a_model_no_reply_is_made_up(visitor, chat):
    assert visitor.say(chat.channel, "What is the capital of Peru?") is None
    assert len(chat.history()) == 1
    assert "No reply, since that needs a model." in visitor.read("channel", chat.channel)
    visitor.submit("answer", Message.objects.get().pk, expect=409)


def test_form_works_without_the_script(visitor, chat, model):
    model.says("Hi.")
    visitor.submit("channel", chat.channel, text="Hello\r\nthere")
    assert chat.history() == ["Hello\nthere", "Hi."]


def test_a_turn_off_the_record_is_answered_and_then_left_out(visitor, chat, model):
    model.says("Better not.", "Hello.")
    assert (
        shown(visitor.say(chat.channel, "Off the record, I take lithium. Wine?")) == "Better not."
    )
    visitor.say(chat.channel, "Hello")
    first, second = map(json.dumps, model.requests["chat"])
    assert ("lithium" in first, "lithium" in second) == (True, False)
