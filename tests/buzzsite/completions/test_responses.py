import json

import pytest
from openai import APIError, APIStatusError, NotFoundError

from tests.support.scripted_model import Reply
from tests.support.talking import chats, in_chat, learned, said, stored, without_context

WEATHER = {"type": "function", "name": "weather", "parameters": {"type": "object"}}
BOTH_WAYS = pytest.mark.parametrize("stream", [False, True])


def respond(openai, given, *, after=None, stream=False, **options):
    options |= {"previous_response_id": after.id} if after else {}
    if not stream:
        return openai.responses.create(model="default", input=given, **options)
    with openai.responses.stream(model="default", input=given, **options) as events:
        return events.get_final_response()


def last(model):
    return model.requests["chat"][-1]


def result_of(response, output="Wet."):
    return {
        "type": "function_call_output",
        "call_id": response.output[-1].call_id,
        "output": output,
    }


def events(*each):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in each)
    return Reply(raw=body.encode(), headers={"Content-Type": "text/event-stream"})


@BOTH_WAYS
def test_a_turn_gets_its_context_and_is_stored_and_learned_from(openai, model, memory, stream):
    memory.remember("I prefer bullet points.", kind="preference")
    model.says("Good to know.")
    response = respond(openai, "I live in Ghent.", instructions="Be kind.", stream=stream)
    assert (response.output_text, response.instructions) == ("Good to know.", "Be kind.")
    assert stored(memory) == ["I live in Ghent.", "Good to know."]
    assert "I live in Ghent." in learned(memory)

    asked = said([{"type": "input_text", "text": "Which city do I live in?"}])
    respond(openai, [asked], instructions="Be kind.", stream=stream)
    assert last(model)["instructions"].startswith("Be kind.\n\n<")
    assert "bullet points" in last(model)["instructions"]
    [ours, theirs] = last(model)["input"][0]["content"]
    assert (ours["type"], "Ghent" in ours["text"], [theirs]) == (
        "input_text",
        True,
        asked["content"],
    )


@BOTH_WAYS
@pytest.mark.parametrize("how", ["resent", "chained", "referred to"])
def test_a_chat_with_tools_is_stored_once(openai, model, memory, how, stream):
    model.says(Reply("Let me look.", calls=[("weather", {"city": "Ghent"})]), "It is wet.")
    items, response = [], None
    for step in range(3):
        new = [result_of(response) if step == 1 else said(["Is it wet?", "", "How wet?"][step])]
        after = response if how == "chained" else None
        response = respond(openai, items + new, after=after, tools=[WEATHER], stream=stream)
        assert without_context(last(model)["input"]) == items + new
        assert last(model).get("previous_response_id") == (after and after.id)
        assert "<passages>" not in json.dumps(last(model))
        made = [item.to_dict(exclude_none=True, warnings=False) for item in response.output]
        if how == "referred to":
            made[0] = {"type": "item_reference", "id": made[0]["id"]}
        items += [] if how == "chained" else new + made
    assert stored(memory) == ["Is it wet?", "Let me look.", "Wet.", "It is wet.", "How wet?", "OK."]
    [chat] = chats(memory)
    assert chat.messages()[2].name == "weather"


def test_a_response_is_found_only_by_its_own_end_user(openai, official, model, memory):
    response = respond(openai, "Hello.")
    other = in_chat(official, "somebody else", "X-Buzzsite-User")
    pointers = [
        {"type": "item_reference", "id": response.output[0].id},
        {"id": response.output[0].id},
    ]
    attempts = [{"given": "Go on.", "after": response}]
    attempts += [{"given": [pointer, said("Go on.")]} for pointer in pointers]
    for attempt in attempts:
        for headers in ({}, {"X-Buzzsite-Task": "title"}):
            with pytest.raises(NotFoundError):
                respond(other, **attempt, extra_headers=headers)
    assert len(model.requests["chat"]) == 1


def test_a_chain_starts_anew_without_what_was_forgotten(openai, model, memory):
    fact = memory.remember("Staging is at kestrel.acme.example.")
    model.says("OK.", "At kestrel.acme.example.")
    response = respond(openai, "Where is staging?", after=respond(openai, "Hello."))
    memory.forget(fact.id)
    anew = respond(openai, "Anything else?", after=response)
    assert anew.previous_response_id == response.id
    assert "previous_response_id" not in last(model)
    assert "kestrel" not in json.dumps(last(model))
    spoken = without_context(last(model)["input"])
    assert (spoken[0], spoken[-1]) == (said("Hello."), said("Anything else?"))
    respond(openai, "Thanks.", after=anew)
    assert last(model)["previous_response_id"] == anew.id


def test_a_chain_that_starts_anew_among_tools_keeps_its_call(openai, model, memory):
    fact = memory.remember("I keep bees.")
    model.says(Reply(calls=[("weather", {})]))
    response = respond(openai, "Is it wet?")
    memory.forget(fact.id)
    respond(openai, [result_of(response)], after=response)
    kinds = [item.get("type", "message") for item in last(model)["input"]]
    assert kinds == ["message", "function_call", "function_call_output"]


@pytest.mark.parametrize("channel", [{}, {"X-Buzzsite-Channel": "team"}])
def test_a_guest_does_not_follow_on_from_a_private_context(openai, model, memory, channel):
    memory.remember("My salary is 90,000.")
    response = respond(openai, "What is my salary?", extra_headers=channel)
    respond(openai, "Say that again.", after=response, extra_headers={"X-Buzzsite-Speaker": "bo"})
    assert "previous_response_id" not in last(model)
    assert "90,000" not in json.dumps(last(model))


def test_a_chain_regenerates_and_takes_repeated_words_as_new(openai, model, memory):
    model.says("One.", "Two.", "Three.", "Four.")
    first = respond(openai, "More.")
    respond(openai, "More.", after=first)
    respond(openai, "More.", after=respond(openai, "More.", after=first))
    assert stored(memory) == ["More.", "One.", "More.", "Three.", "More.", "Four."]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (Reply(raw=b"404 page not found", status=404), "set_default_openai_api"),
        (Reply(raw=b'{"detail": "Method Not Allowed"}', status=405), "openai-chat:NAME"),
        (Reply("The model `x` does not exist.", status=404), "The model `x` does not exist."),
        (Reply(raw=b'{"output": [{"type": "message"}]}'), "not in the form"),
        (Reply(raw=b'{"status": "failed", "error": {"message": "No room."}}'), "No room."),
    ],
)
def test_a_failure_says_what_is_wrong(openai, model, reply, told):
    model.says(reply)
    with pytest.raises(APIStatusError) as failure:
        respond(openai, "Hello.")
    assert told in failure.value.body["message"]


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ([], "cut off"),
        ([{"type": "error", "message": "No room."}], "No room."),
        ([{"type": "response.failed", "response": {"error": {"message": "No room."}}}], "No room."),
    ],
)
def test_a_broken_stream_ends_in_an_error_and_stores_no_fragment(
    openai, model, memory, ending, told
):
    model.says(events({"type": "response.output_text.delta", "delta": "Half"}, *ending))
    with pytest.raises(APIError, match=told):
        list(openai.responses.create(model="default", input="Hello.", stream=True))
    assert stored(memory) == ["Hello."]


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"input": None}, "input"),
        ({"input": [3]}, "input"),
        ({"input": " "}, "input[0].content"),
        ({"input": [{"content": "Hello."}]}, "input[0].role"),
        ({"input": [{"role": "assistant", "content": 3}]}, "input[0].content"),
        ({"instructions": ["Be kind."]}, "instructions"),
        ({"previous_response_id": 7}, "previous_response_id"),
        ({"background": True}, "background"),
        ({"conversation": "conv_1"}, "conversation"),
    ],
)
def test_bad_input_is_refused_by_name(openai, model, body, param):
    with pytest.raises(APIStatusError) as refused:
        respond(openai, "Hello.", extra_body=body)
    assert (refused.value.status_code, refused.value.param) == (400, param)
    assert not model.requests["chat"]
