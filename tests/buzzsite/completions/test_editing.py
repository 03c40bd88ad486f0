import pytest

from tests.support.talking import (
    answered,
    complete,
    in_chat,
    last_prompt,
    last_spoken,
    learned,
    said,
    stored,
)

OK = answered()
OPEN_WEBUI = "X-OpenWebUI-Chat-Id"


def test_an_edit_withdraws_what_its_first_wording_taught_and_editing_back_restores_it(
    openai, model, memory
):
    complete(openai, "Hello.")
    for nut, other in (("peanuts", "pecans"), ("pecans", "peanuts"), ("peanuts", "pecans")):
        complete(openai, "Hello.", OK, f"Remember that I am allergic to {nut}.")
        assert other not in last_prompt(model)
        assert [nut in text for text in learned(memory)] == [True]
    assert ["pecans" in kept.text for kept in memory.memories(state="archived")] == [True]


def test_an_edit_undoes_a_revision(openai, memory):
    memory.remember("Staging is at kestrel.acme.example.")
    complete(openai, "Hello.")
    complete(openai, "Hello.", OK, "Remember that staging is at osprey.acme.example.")
    assert ["osprey" in text for text in learned(memory)] == [True]
    complete(openai, "Hello.", OK, "Never mind.")
    assert learned(memory) == ["Staging is at kestrel.acme.example."]


def test_an_edit_keeps_what_was_known_before_or_said_in_later_turns(openai, memory):
    memory.remember("I live in Ghent.")
    conversation = []
    for text in ("Hello.", "I live in Ghent.", "Remember that I keep bees."):
        complete(openai, *conversation, text)
        conversation += [text, OK]
    before = learned(memory)
    complete(openai, "Hello.", OK, "Any news?")
    assert (learned(memory), len(before)) == (before, 2)
    assert stored(memory) == ["Hello.", "OK.", "Any news?", "OK."]


@pytest.mark.parametrize(
    ("header", "went_on"), [(OPEN_WEBUI, False), (OPEN_WEBUI, True), ("X-Buzzsite-Thread", True)]
)
def test_editing_the_first_message_of_a_chat_with_an_id(openai, model, memory, header, went_on):
    openai = in_chat(openai, "a", header)
    complete(openai, "I live in Ghent.")
    if went_on:
        complete(openai, "I live in Ghent.", OK, "Is Ghent nice?")
    assert learned(memory)
    complete(openai, "I live in Bruges.")
    assert last_spoken(model) == [said("I live in Bruges.")]
    assert "Ghent" not in last_prompt(model)
    assert learned(memory) == ["I live in Bruges."]


def test_an_edit_that_passed_for_the_next_turn_is_known_once_it_is_resent(openai, model, memory):
    openai = in_chat(openai, "a")
    for nut in ("peanuts", "pecans"):
        complete(openai, edited := f"Remember that I am allergic to {nut}.")
    complete(openai, edited, OK, "Which nuts am I allergic to?")
    assert "peanuts" not in last_prompt(model)
    assert ["pecans" in text for text in learned(memory)] == [True]


def test_a_lone_prompt_of_a_front_ends_own_loses_nothing(openai, model, memory):
    openai = in_chat(openai, "a", OPEN_WEBUI)
    complete(openai, "I live in Ghent.")
    complete(openai, "Sum up the talk so far in three words.")
    assert len(last_spoken(model)) == 1
    complete(openai, "I live in Ghent.", OK, "Thanks.")
    assert learned(memory) == ["I live in Ghent."]
    assert "I live in Ghent." in stored(memory)


@pytest.mark.parametrize("before", [[], ["2 + 2?", answered("4")], ["Notes: none."]])
def test_a_client_that_sends_its_latest_message_after_the_same_start_edits_nothing(
    openai, memory, before
):
    for pet in ("cat", "dog"):
        complete(in_chat(openai, "a"), *before, f"Remember that I have a {pet}.")
    assert len(learned(memory)) == 2
