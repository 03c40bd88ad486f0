"""Each query is a round trip before the first token, so their number is kept in check."""

import pytest

from tests.support.api import run_worker
from tests.support.turns import Conversation

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("resends", [True, False])
def test_a_turn_makes_few_queries_before_the_model_is_called(api, model, resends):
    api.save("I prefer bullet points.", kind="preference")
    api.save("Billing is on port 8100.")
    conversation = Conversation(api.secret, resends=resends)
    for number in range(6):
        conversation.ask(f"Which port does billing use, for ticket {number}?")
        run_worker()
    assert "8100" in str(conversation.prepared.body)
    assert len(conversation.queries) == (13 if resends else 14)


def test_a_warm_turn_sees_every_change_since_the_last(api, model):
    conversation = Conversation(api.secret, resends=False)

    def prompt(text):
        conversation.ask(text)
        return str(conversation.prepared.body)

    port, door = api.save("Billing is on port 8100."), api.save("The side door sticks.")
    assert "8100" in prompt("Which port is billing on?")
    assert "side door" not in prompt("Which port is billing on, again?")
    api.delete(f"memories/{port['id']}/")
    api.patch(f"memories/{door['id']}/", {"pinned": True})
    api.put("core/", {"text": "I keep the ledger."})
    later = prompt("And which port is billing on now?")
    assert "8100" not in later
    assert "side door" in later
    assert "I keep the ledger." in later


def test_a_save_makes_few_queries(api, django_assert_max_num_queries):
    api.save("Billing is on port 8100.")
    with django_assert_max_num_queries(11):  # With BEGIN and COMMIT.
        api.save("Search is on port 8200.")
