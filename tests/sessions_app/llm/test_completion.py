import pytest

from sessions_app.llm.client import Events
from sessions_app.llm.completion import Completion, without_thinking


def gathered(*deltas):
    completion = Completion()
    for delta in deltas:
        completion.add({"choices": [{"delta": delta}]})
    return completion


def piece(name=None, arguments="", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


A, B = '{"a": {"b": 1}}', '{"c": 2}'
STREAMS = {
    "interleaved": [
        piece("one", A[:4], index=0, id="x"),
        piece("two", B[:4], index=1, id="y"),
        piece(None, A[4:], index=0),
        piece(None, B[4:], index=1),
    ],
    "one index for both": [piece("one", A, index=0, id="x"), piece("two", B, index=0, id="y")],
    "one index and no ids": [piece("one", A, index=0, id=""), piece("two", B, index=0, id="")],
    "no index": [piece("one", A[:4], id="x"), piece(None, A[4:]), piece("two", B, id="y")],
    "neither": [piece("one", A[:4]), piece(None, A[4:]), piece("two", B)],
    "the name in every chunk": [
        piece("one", A[:6], index=0, id="x"),
        piece("one", A[6:], index=0),
        piece("two", B, index=1, id="y"),
    ],
    "a new id in every chunk": [
        piece("one", A[:4], index=0, id="x"),
        piece(None, A[4:], index=0, id="z"),
        piece("two", B, index=1, id="y"),
    ],
}


@pytest.mark.parametrize("shape", STREAMS)
def test_parallel_calls_come_out_whole_however_they_are_streamed(shape):
    calls = gathered(*({"tool_calls": [each]} for each in STREAMS[shape])).calls
    assert [(call.name, call.arguments) for call in calls] == [("one", A), ("two", B)]
    assert len({call.id for call in calls} - {""}) == 2


def test_only_text_parts_are_words():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [thinking, {"type": "text", "text": "Hel"}]
    assert gathered({"content": [thinking]}, {"content": parts}, {"content": "lo"}).text == "Hello"


@pytest.mark.parametrize(
    "text",
    [
        "Qwen ends its reasoning with </think> and then answers.",
        "Split the reply at `</think>`.",
        'Look for "</think>" in it.',
        "It wraps them as <think>thoughts</think>, before the answer.",
        "Strip everything after a <think> tag.",
        "For example:\n```\nthoughts\n</think>\n```",
    ],
)
def test_an_answer_that_speaks_of_thinking_is_whole(text):
    assert without_thinking(text) == text


@pytest.mark.parametrize("thinking", ["<think>Hm. </think>", "Hm.\n</think>\n\n", "</think>"])
def test_thinking_goes_and_a_later_mention_stays(thinking):
    assert without_thinking(f"{thinking}It ends at </think>.") == "It ends at </think>."


@pytest.mark.parametrize("size", [1, 5, 100])
def test_events_are_read_wherever_the_bytes_are_split(size):
    body = 'event: a\r\ndata: "x\u2028é"\r\n\r\n: waiting\n\ndata:[DONE]'.encode()
    events, pieces = Events(), [body[at : at + size] for at in range(0, len(body), size)]
    found = [data for each in (*pieces, Events.END) for data in events.feed(each)]
    assert found == ['"x\u2028é"'.encode(), b"", b"[DONE]"]
