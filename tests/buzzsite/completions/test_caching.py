"""A provider caches a prompt's start, so each request must begin as the one before it did."""

from itertools import pairwise

import pytest

from tests.support.talking import answered, complete, learned, said

TURNS = [
    "Is the Orkney ferry late?",
    "I live in Ghent.",
    "Which port does billing use?",
    "Make it shorter.",
    "Remember that the vault code changes on Mondays.",
    "Which city do I live in?",
    "What do you remember?",
    "Which ferry did I ask about?",
    "Forget that billing is on port 8100.",
    "Thanks.",
]
SYSTEM = {"role": "system", "content": "You help with travel."}


def over_chat(openai, messages):
    complete(openai, *messages)


def over_responses(openai, messages):
    openai.responses.create(model="default", input=messages)


@pytest.mark.slow
@pytest.mark.parametrize("send", [over_chat, over_responses])
def test_each_of_ten_requests_starts_with_the_one_before(openai, model, memory, send):
    memory.remember("I prefer bullet points.", kind="preference")
    memory.remember("Billing is on port 8100.")
    conversation = [SYSTEM]
    for number, text in enumerate(TURNS):
        model.says(answer := f"Here is answer {number}, on the Orkney ferry and the rest.")
        send(openai, [*conversation, said(text)])
        conversation += [said(text), answered(f"<think>Hm.</think> {answer} [1]")]
        if number == 1:
            assert "I live in Ghent." in learned(memory)

    sent = [
        [r.get("instructions"), *r.get("input", r.get("messages"))] for r in model.requests["chat"]
    ]
    for before, after in pairwise(sent):
        assert after[: len(before) - 1] == before[:-1]
    assert "bullet points" in str(sent[0][:2])
    turns = [request[-1]["content"] for request in sent]
    assert ("8100" in turns[2], "Ghent" in turns[5]) == (True, True)
    assert not [turn for turn in turns if "<summary>" in turn or "<passages>" in turn]
