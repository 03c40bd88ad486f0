"""Somebody who comes back after four months."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.actions.housekeeping import housekeep
from memories.models import Activity, Memory, Reason

DOG, STYLE, ALLERGY = "My dog is called Biscuit.", "I prefer tables.", "I am allergic to wasps."
IDLE = "The stationery order goes out on Fridays."


@pytest.fixture
def away(api):
    for text in (DOG, ALLERGY, IDLE):
        api.save(text, kind="fact", shareable=True)
    api.save(STYLE, kind="preference", shareable=True)
    assert housekeep(now=timezone.now() + timedelta(days=120)).archived == 4


def given(chat, **fields):
    return {memory["text"] for memory in chat.context(**fields)["memories"]}


def test_what_stands_or_is_clearly_relevant_is_restored_and_logged(api, chat, away):
    assert api.search("dog") == []
    assert given(chat, query="What is my dog's name?") == {DOG, STYLE, ALLERGY}
    assert set(api.texts()) == {DOG, STYLE, ALLERGY}
    assert api.search("dog")[0] == DOG
    assert Activity.objects.filter(verb="restored", code="needed_again").count() == 3


def test_it_takes_only_the_room_that_the_cap_has(api, chat, owner, away):
    owner.memory_cap = 2
    owner.save()
    api.save("Standup is at nine.")
    assert given(chat, query="What is my dog's name?") == {ALLERGY}
    assert given(chat, query="What is my dog's name?") == {ALLERGY}
    assert set(api.texts()) == {ALLERGY, "Standup is at nine."}


def test_what_was_evicted_stays_archived(api, chat, away):
    Memory.objects.update(reason=Reason.EVICTED)
    assert given(chat, query="What is my dog's name?") == set()


def test_a_teammates_turn_restores_nothing(api, room, away):
    room.say("What is the dog's name?", speaker="teammate")
    assert given(room) == set()
    assert api.texts() == []
