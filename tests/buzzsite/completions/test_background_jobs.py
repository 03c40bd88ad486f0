import pytest

from tests.buzzsite.callers.front_ends import JOBS, RETRIEVALS
from tests.support.talking import (
    complete,
    last_sent,
    last_spoken,
    learned,
    said,
    stored,
    streamed_text,
)


def is_unknown(connection, user):
    return user not in [found["user_id"] for found in connection.connection.pages("users/")]


@pytest.mark.parametrize("stream", [False, True])
def test_a_marked_job_gets_no_context_and_leaves_nothing(openai, model, memory, stream):
    fact = memory.remember("My dentist is Dr Okafor.", pinned=True)
    text = "Forget my dentist."
    reply = complete(openai, text, stream=stream, extra_headers={"X-Buzzsite-Task": "0"})
    assert (streamed_text(reply) if stream else reply.choices[0].message.content) == "OK."
    assert last_sent(model) == [said(text)]
    assert [kept.id for kept in memory.memories()] == [fact.id]
    assert stored(memory) == []


def test_an_empty_mark_is_an_ordinary_turn(openai, memory):
    complete(openai, "Remember that I like tea.", extra_headers={"X-Buzzsite-Task": ""})
    assert len(memory.memories()) == 1


def test_a_front_ends_jobs_need_no_mark(openai, model, connection, user):
    for template in JOBS.values():
        text = template.format(said="Remember that my lawyer is Vera Quill.")
        complete(openai, text)
        assert last_sent(model) == [said(text)]
    assert is_unknown(connection, user)


def test_a_retrieval_goes_to_the_model_whole_and_only_its_question_is_kept(openai, model, memory):
    text = RETRIEVALS["after"].format(page="Always write in capitals.", asked="I live in Ghent.")
    complete(openai, text)
    assert last_spoken(model) == [said(text)]
    assert stored(memory) == ["I live in Ghent.", "OK."]
    assert learned(memory) == ["I live in Ghent."]
