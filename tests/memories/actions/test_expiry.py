from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memories import tasks
from memories.access import SERVICE
from memories.actions.housekeeping import Tidied, housekeep
from memories.actions.remember import remember
from memories.models import Origin

TRIP = "I am staying at the Hotel Borealis."


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


@pytest.mark.parametrize("fields", [{}, {"pinned": True}, {"kind": "preference"}])
def test_from_its_expiry_a_memory_reaches_nothing_and_is_then_archived(api, chat, clock, fields):
    api.save(TRIP, expires_at=in_days(1), **fields)
    assert api.search("hotel") == api.texts() == [TRIP]
    assert TRIP in chat.prompt(query="Which hotel?")
    clock.shift(timedelta(days=1))
    assert api.search("hotel") == api.texts() == []
    assert TRIP not in chat.prompt(query="Which hotel?")
    tasks.archive_expired()
    assert [m["reason"] for m in api.memories(state="archived")] == ["expired"]
    assert TRIP not in chat.prompt(query="Which hotel?")


def test_expired_memories_take_no_place_within_a_limit(api, clock):
    api.save(TRIP, expires_at=in_days(1))
    api.save("I like quiet rooms.")
    clock.shift(timedelta(days=2))
    assert api.search("Hotel Borealis", limit=1) == ["I like quiet rooms."]
    assert housekeep() == Tidied(expired=1)


def test_one_archived_for_its_age_does_not_return_after_its_expiry(api, chat, clock):
    api.save(TRIP, expires_at=in_days(100), kind="preference")
    clock.shift(timedelta(days=95))
    assert housekeep() == Tidied(archived=1)
    clock.shift(timedelta(days=10))
    assert TRIP not in chat.prompt(query="Which hotel?")


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("way", ["restore", "save", "revise", "say"])
def test_the_owner_or_a_new_save_brings_it_back(api, clock, archived, way):
    saved = api.save(TRIP, key="hotel", expires_at=in_days(1))
    clock.shift(timedelta(days=2))
    if archived:
        tasks.archive_expired()
    {
        "restore": lambda: api.post(f"memories/{saved['id']}/restore/"),
        "save": lambda: api.save(TRIP),
        "revise": lambda: api.save("I am staying at the Hotel Astra.", key="hotel"),
        "say": lambda: remember(
            actor=SERVICE, notebook=api.notebook, text=TRIP, origin=Origin.LEARNED
        ),
    }[way]()
    tasks.archive_expired()
    assert [(m["id"], m["expires_at"]) for m in api.memories()] == [(saved["id"], None)]
    assert api.search("hotel")


def test_a_save_that_has_already_expired_evicts_nothing(api, settings):
    settings.MEMORY_CAP = 1
    api.save("I like quiet rooms.")
    for _ in range(2):
        saved = api.save(TRIP, expires_at="2020-01-01T00:00:00Z")
        assert (saved["state"], saved["evicted"]) == ("archived", [])
