import json
import re
import threading

import httpx
import pytest
from openai import APIError, APIStatusError, APITimeoutError, BadRequestError

from tests.buzzsite.conftest import OPERATORS_KEY
from tests.support.scripted_model import Reply
from tests.support.talking import (
    chats,
    complete,
    last_prompt,
    last_sent,
    last_turn,
    learned,
    said,
    stored,
    streamed_text,
)

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
WEATHER = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}


def events(*chunks):
    lines = (f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n" for chunk in chunks)
    return Reply(raw="".join(lines).encode(), headers={"Content-Type": "text/event-stream"})


def delta(text, finish=None):
    return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]}


def test_what_is_said_is_learned_and_reaches_another_channel(openai, model, memory):
    complete(openai, "I live in Ghent.")
    assert learned(memory) == ["I live in Ghent."]
    complete(openai, "Which city do I live in?", extra_headers={"X-Buzzsite-Channel": "travel"})
    [system, asked] = last_sent(model)
    assert "Ghent" not in system["content"]
    assert asked["content"].endswith("Ghent.\n</relevant_memories>\n\nWhich city do I live in?")


def test_the_reply_names_a_trace_that_links_memory_to_answer(openai, memory):
    saved = memory.remember("Staging is at staging.acme.example.")
    raw = complete(openai.with_raw_response, "Where is staging?")
    trace = memory.connection.call("GET", f"traces/{raw.headers['X-Buzzsite-Trace']}/")
    assert [given["id"] for given in trace["memory"]["memories"]] == [saved.id]
    assert trace["replies"] == [chats(memory)[0].messages()[-1].id]


def test_all_passes_through_but_the_callers_identity(official, model, memory, user, tokens):
    asked = said([{"type": "text", "text": "What is this?"}, IMAGE])
    system = {"role": "system", "content": "I live in Paris."}
    options = {"model": "other", "tools": [WEATHER], "extra_body": {"top_k": 7}}
    count = len(model.headers)
    complete(official, system, asked, user=user, **options)
    sent_with = model.headers[count]
    request = model.requests["chat"][-1]
    assert (request["model"], request["tools"], request["top_k"]) == ("other", [WEATHER], 7)
    assert request["messages"][0]["content"].startswith("I live in Paris.\n\n<")
    assert request["messages"][1:] == [asked]
    assert "user" not in request
    assert f"Bearer {OPERATORS_KEY}" == sent_with["authorization"]
    assert tokens["agent"] not in json.dumps(model.headers)
    assert stored(memory) == ["What is this?", "OK."]
    assert learned(memory) == []


def test_an_image_alone_and_system_text_alone_are_answered(openai, memory):
    assert complete(openai, {"role": "developer", "content": "Greet."}).choices[0].message.content
    complete(openai, said([IMAGE]))
    assert stored(memory) == ["[image_url]", "OK."]


def test_the_context_is_never_in_a_developers_message(openai, model):
    complete(openai, {"role": "developer", "content": "Greet."}, "Hello.")
    system, _ = last_sent(model)
    assert (system["role"], system["content"][:9]) == ("system", "Greet.\n\n<")


def test_the_context_speaks_only_of_the_tools_that_are_offered(openai, model):
    complete(openai, "Hello.")
    complete(openai, "Hello.", tools=[WEATHER])
    assert not re.search("recall|search_channels|no core|other_sessions", last_prompt(model))
    ours = [
        {"type": "function", "function": {"name": f"mcp_{n}"}} for n in ("recall", "write_core")
    ]
    complete(openai, "Hello.", tools=ours)
    assert re.findall("recall|search_channels|no core", last_prompt(model)) == ["recall", "no core"]


def test_a_commands_outcome_is_in_the_trace_and_the_budget(openai, memory):
    raw = complete(openai.with_raw_response, "Remember that I prefer tea.")
    trace = memory.connection.call("GET", f"traces/{raw.headers['X-Buzzsite-Trace']}/")
    assert 0 < trace["session"]["outcome"]["tokens"] < trace["used_tokens"]


def test_a_streamed_answer_and_its_tool_calls_are_stored_whole(openai, model, memory):
    model.says(Reply("Let me look.", calls=[("weather", {"city": "Ghent"}), ("weather", {})]))
    assert streamed_text(complete(openai, "Is it wet?", stream=True)) == "Let me look."
    reply = chats(memory)[0].messages()[-1]
    assert reply.content == "Let me look."
    assert [call["function"] for call in reply.tool_calls] == [
        {"name": "weather", "arguments": '{"city": "Ghent"}'},
        {"name": "weather", "arguments": "{}"},
    ]


def test_a_stream_with_odd_line_breaks_and_no_done_is_whole(openai, model, memory):
    model.says(events(delta("<think>Hm.</think>One\u2028"), delta("two.", "stop")))
    assert streamed_text(complete(openai, "Count.", stream=True)).endswith("One\u2028two.")
    assert stored(memory) == ["Count.", "One\u2028two."]


def test_a_command_is_carried_out_and_the_model_is_told(openai, model, memory):
    complete(openai, "Remember that I prefer bullet points.")
    assert [saved.kind for saved in memory.memories()] == ["preference"]
    assert "I'll remember" in last_turn(model)
    complete(openai, "Forget the preference about bullet points.")
    assert "I've forgotten" in last_turn(model)
    complete(openai, "How should answers look?")
    assert "bullet" not in last_prompt(model)


def test_anothers_turn_gets_no_private_memory_and_teaches_nothing(openai, model, memory, user):
    memory.remember("My salary is 90,000.")

    def ask(text, **speaker):
        headers = {f"X-Buzzsite-{name}": value for name, value in speaker.items()}
        complete(openai, text, extra_headers={"X-Buzzsite-Channel": "team", **headers})
        return last_prompt(model)

    assert "90,000" not in ask("Remember that the salary is low.", Speaker="bob")
    assert "90,000" not in ask("What is my salary?", Speaker=user)
    assert len(memory.memories()) == 1
    with pytest.raises(BadRequestError) as refused:
        ask("What is my salary?")
    assert refused.value.param == "X-Buzzsite-Speaker"


def test_models_are_the_servers_and_the_default(openai, model):
    assert [listed.id for listed in openai.models.list()] == ["scripted", "default"]
    assert openai.models.retrieve("scripted").id == "scripted"
    assert complete(openai, "Hello.").model == "scripted"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("reply", "status", "told"),
    [
        (Reply("Too long.", status=400), 400, "Too long."),
        (Reply("Slow down.", status=429, headers={"Retry-After": "7"}), 429, "Slow down."),
        (Reply(f"Bad key {OPERATORS_KEY}", status=401), 502, "refused"),
        (Reply(raw=b'[{"error": {"message": "In a list."}}]', status=400), 400, "In a list."),
        (Reply(raw=b"<html>", status=503), 503, "failed"),
        (Reply(raw=b"<html>"), 502, "not in the form"),
        (Reply(raw=b'{"choices": [3]}'), 502, "not in the form"),
    ],
)
def test_the_model_servers_failures_come_in_openais_shape(
    openai, model, reply, status, told, stream
):
    model.says(reply)
    with pytest.raises(APIStatusError) as failure:
        complete(openai, "Hello.", stream=stream)
    assert failure.value.status_code == status
    assert failure.value.body.keys() == {"message", "type", "param", "code"}
    assert told in failure.value.body["message"]
    assert OPERATORS_KEY not in failure.value.response.text
    assert failure.value.response.headers.get("Retry-After") == reply.headers.get("Retry-After")


@pytest.mark.parametrize("ending", [(), ({"error": {"message": "Out of memory."}},)])
def test_a_broken_stream_ends_in_an_error_and_stores_no_fragment(openai, model, memory, ending):
    model.says(events(delta("Half an"), *ending))
    with pytest.raises(APIError, match="Out of memory" if ending else "cut off"):
        list(complete(openai, "Hello.", stream=True))
    assert stored(memory) == ["Hello."]


def test_a_client_that_leaves_a_stream_cancels_the_model(openai, model, memory):
    model.says(Reply("A long answer.", hold=threading.Event()))
    with complete(openai, "Hello.", stream=True) as stream:
        next(stream)
    assert model.dropped.wait(20)
    assert stored(memory) == ["Hello."]


def test_a_client_that_gives_up_waiting_cancels_the_model(openai, model, memory):
    # Too long to fit in a socket's buffer, so that writing it fails if nobody is reading.
    model.says(reply := Reply("x" * 20_000_000, hold=threading.Event()))
    with pytest.raises(APITimeoutError):
        complete(openai, "Hello.", timeout=1)
    assert stored(memory) == ["Hello."]
    reply.hold.set()
    assert model.dropped.wait(20)


@pytest.mark.parametrize(
    ("body", "status", "param"),
    [
        ("{", 400, None),
        ({"messages": []}, 400, "messages"),
        ({"messages": "Hello."}, 400, "messages"),
        ({"messages": [3]}, 400, "messages[0].role"),
        ({"messages": [said(3)]}, 400, "messages[0].content"),
        ({"messages": [said("Hi."), said(" ")]}, 400, "messages[1].content"),
        ({"messages": [said("a\x00b")]}, 400, "messages"),
        ({"messages": [said("\ud800")]}, 400, "messages"),
        ({"messages": [said("x" * 2**20 + "x")]}, 413, "messages[0].content"),
        ({"messages": [{"role": "assistant", "tool_calls": 1}]}, 400, "messages[0].tool_calls"),
        ({"messages": [said("Hi.")], "user": ""}, 400, "user_id"),
        ({"messages": [said("Hi.")], "user": 7}, 400, "user"),
    ],
)
def test_bad_input_is_refused_by_name(server, tokens, model, body, status, param):
    response = httpx.post(
        f"{server.url}/v1/chat/completions",
        content=body if isinstance(body, str) else json.dumps(body),
        headers={"Authorization": f"Bearer {tokens['agent']}"},
        verify=False,
        timeout=60,
    )
    assert (response.status_code, response.json()["error"]["param"]) == (status, param)
    assert not model.requests["chat"]


def test_names_may_be_any_text_in_a_header_or_the_query(server, tokens, model, memory, user):
    def post(query, **headers):
        return httpx.post(
            f"{server.url}/v1/chat/completions?user_id={user}{query}",
            json={"messages": [said("Hello.")]},
            headers={"Authorization": f"Bearer {tokens['agent']}", **headers},
            verify=False,
            timeout=60,
        ).status_code

    assert post("", **{"X-Buzzsite-Channel": "设计".encode()}) == 200
    assert post("&channel=设计", **{"Content-Type": "application/json; charset=utf-16"}) == 200
    assert stored(memory, "设计", "channel") == ["Hello.", "OK."] * 2
    assert post("", **{"X-Buzzsite-Channel": b"\xff"}) == post("&a=1" * 1001) == 400


def test_two_different_end_users_in_one_request_are_refused(openai):
    with pytest.raises(BadRequestError, match="more than one user_id"):
        complete(openai, "Hello.", user="somebody else")
