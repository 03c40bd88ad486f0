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
