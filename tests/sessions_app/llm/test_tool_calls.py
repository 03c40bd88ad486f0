from uuid import uuid4

from sessions_app.context.material import Line
from sessions_app.context.wire import to_wire
from sessions_app.llm.tool_calls import pair


def calling(id, name):
    call = {"id": id, "function": {"name": name, "arguments": "{}"}}
    return Line(uuid4(), "assistant", "", details={"tool_calls": [call]})


def result(id, text):
    return Line(uuid4(), "tool", text, details={"tool_call_id": id})


def test_a_result_answers_the_latest_call_of_its_turn_with_that_id():
    lines = [calling("0", "lost"), Line(uuid4(), "user", "Well?"), result("0", "stray")]
    lines += [calling("0", "first"), result("0", "1"), calling("0", "second"), result("0", "2")]
    paired = [(each.call.name, each.result and each.result.content) for each in pair(lines)]
    assert paired == [("lost", None), ("first", "1"), ("second", "2")]


def test_calls_stored_one_to_a_message_are_each_followed_by_their_result():
    lines = [calling("a", "one"), calling("b", "two"), result("b", "2"), result("a", "1")]
    sent = to_wire(lines, name_speakers=False)
    assert [message["content"] for message in sent] == [None, "1", None, "2"]
