import json

import pytest

from memories.models import Agent
from sessions_app.llm.client import MOST_CHARS, REPLY_TOKENS, ask, stream
from sessions_app.llm.failures import ModelFailure
from tests.support.scripted_model import Reply


def refusal(body, status=400):
    return Reply(raw=json.dumps(body).encode(), status=status)


def options(model):
    return [
        {name: value for name, value in request.items() if name not in ("model", "messages")}
        for request in model.requests["chat"]
    ]


def test_a_question_of_ours_is_neither_sampled_nor_logged(model):
    assert ask(Agent(), "Be brief.", "Well?") == "OK."
    assert options(model) == [{"temperature": 0, "store": False, "max_tokens": REPLY_TOKENS}]


@pytest.mark.parametrize(
    ("reply", "dropped"),
    [
        (Reply("'temperature' does not support 0 with this model.", status=400), "temperature"),
        (refusal([{"error": {"message": 'Unknown name "store".'}}]), "store"),
        (refusal({"message": {"detail": [{"loc": ["body", "store"]}]}}, 422), "store"),
    ],
)
def test_a_server_that_refuses_an_option_is_asked_without_it(model, reply, dropped):
    model.says(reply)
    assert ask(Agent(), "Be brief.", "Well?") == "OK."
    first, second = options(model)
    assert first.keys() - second.keys() == {dropped}


def test_a_refusal_that_never_ends_is_a_failure_that_does_not_quote_the_server(model):
    model.says(*[Reply("No store takes that many tokens.", status=400)] * 9)
    with pytest.raises(ModelFailure) as failure:
        ask(Agent(), "Be brief.", "Well?")
    assert len(model.requests["chat"]) == 3
    assert "tokens" not in repr(failure.value)


def test_an_answer_in_parts_is_read(model):
    model.says(Reply([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Yes."}]))
    assert ask(Agent(), "Be brief.", "Well?") == "Yes."


def test_an_endless_reply_is_stopped(model):
    chunk = json.dumps({"choices": [{"delta": {"content": "a" * (MOST_CHARS // 2)}}]})
    model.says(Reply(raw=f"data: {chunk}\n\n".encode() * 5))
    *_, completion = stream(Agent(), messages=[{"role": "user", "content": "Go on."}])
    assert (completion.finish, len(completion.text)) == ("length", 3 * MOST_CHARS // 2)
