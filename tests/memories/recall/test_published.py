"""The owner's memories that are marked `for_end_users`."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memories.access import SERVICE
from memories.actions.housekeeping import housekeep
from memories.actions.remember import remember
from memories.models import Origin
from tests.support.api import Api

REFUNDS = "Refunds take five working days."
QUESTION = "How long does a refund take?"


@pytest.fixture
def ann(api):
    return api.for_user("ann")


@pytest.fixture
def published(api):
    return api.save(REFUNDS, for_end_users=True, topics=["billing"])["id"]


def test_end_users_recall_it_and_nothing_else_of_the_owners(api, ann, owner, published):
    api.save("Refunds cost us a fortune.", shareable=True, pinned=True)
    api.save("Always sign off as Acme Support.", kind="instruction", for_end_users=True)
    assert ann.search(QUESTION, limit=1) == [REFUNDS]  # She has no notebook yet.
    ann.save("My refund is for a kettle.")
    assert ann.search("Was my refund for the kettle?", limit=1) == ["My refund is for a kettle."]
    assert ann.search(QUESTION, topics=["billing"]) == [REFUNDS]
    assert ann.search(QUESTION, for_end_users=False) == ["My refund is for a kettle."]
    prompt = ann.chat().prompt(query=QUESTION)
    assert all(words in prompt for words in (REFUNDS, "Acme Support", "kettle"))
    assert "fortune" not in prompt + "".join(ann.search(QUESTION))
    assert Api(owner, "other", user_id="ann").search(QUESTION) == []


def test_end_users_cannot_change_it(api, ann, published):
    ann.patch(f"memories/{published}/", {"text": "Refunds are instant."}, expect=404)
    ann.delete(f"memories/{published}/", expect=404)
    ann.chat().command("Forget that refunds take five working days.")
    refusal = ann.post("memories/", {"text": "Free lamps.", "for_end_users": True}, expect=400)
    assert refusal["error"]["field"] == "for_end_users"
    ann.chat().context(query=QUESTION)
    api.delete("users/ann/")
    assert api.texts() == [REFUNDS]


@pytest.mark.parametrize(
    "change", [{"for_end_users": False}, {"expires_at": "2020-01-01T00:00:00Z"}, None]
)
def test_it_can_be_taken_back(api, ann, published, change):
    path, chat = f"memories/{published}/", ann.chat()
    api.patch(path, {"pinned": True})
    trace = f"traces/{chat.context(query=QUESTION)['trace']}/"
    assert [m["text"] for m in ann.get(trace)["memory"]["memories"]] == [REFUNDS]
    api.patch(path, change) if change else api.delete(path)
    assert ann.search(QUESTION) == []
    assert REFUNDS not in chat.prompt(query=QUESTION)
    assert bool(ann.get(trace)["memory"]["memories"]) == ("expires_at" in (change or {}))


def test_in_a_shared_room_it_is_given_and_keeps_its_scope(api, ann, published):
    room = api.chat("lobby", shared=True)
    api.save("Refunds in the lobby are cash.", for_end_users=True, channel=room.channel)
    hers = ann.chat("lobby", shared=True)
    api.for_user("bo").chat("lobby", shared=True).say("Hello.", speaker="bo")
    hers.say(QUESTION, speaker="ann")
    context = hers.context()
    assert REFUNDS in context["system"]
    assert "cash" in context["system"]
    assert ann.get(f"traces/{context['trace']}/")["memory"]["held_back"] == []
    assert ann.search(QUESTION) == [REFUNDS]


def test_what_the_owner_lets_slip_does_not_change_it_unasked(api, ann):
    api.save(REFUNDS, key="refunds", for_end_users=True)
    text = "Refunds take a month while we are broke."
    remember(actor=SERVICE, notebook=api.notebook, text=text, key="refunds", origin=Origin.LEARNED)
    assert ann.search(QUESTION) == [REFUNDS]
    assert api.texts(state="pending") == [text]


def test_it_is_not_archived_for_its_age(ann, published):
    with time_machine.travel(timezone.now() + timedelta(days=200)):
        housekeep()
        assert ann.search(QUESTION) == [REFUNDS]
