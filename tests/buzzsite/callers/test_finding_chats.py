import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.access import OPERATOR
from sessions_app.actions import obeying
from sessions_app.actions.drafts import Draft
from sessions_app.chat.v1.intake import take_in
from sessions_app.chat.v1.resent import Exchange


def send(notebook, *texts):
    exchanges = [Exchange(Draft("user", text)) for text in texts]
    return take_in(actor=OPERATOR, notebook=notebook, channel=None, exchanges=exchanges)


def test_finding_a_chat_takes_no_more_queries_among_many(api):
    notebook, counts = api.notebook, []
    for opening, others in (("Plan a trip.", 5), ("Plan a party.", 60)):
        first = send(notebook, opening)
        for number in range(others):
            send(notebook, f"Question {number} of {others}.")
        with CaptureQueriesContext(connection) as queries:
            assert send(notebook, opening, "For four.").session == first.session
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's query plans.")
def test_a_turn_is_found_by_an_index(api):
    send(api.notebook, "Plan a trip.")
    with CaptureQueriesContext(connection) as queries:
        send(api.notebook, "Plan a walk.", "For four.")
    plans = ""
    with connection.cursor() as cursor:
        for query in queries:
            if query["sql"].startswith("SELECT"):
                cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}")
                plans += str(cursor.fetchall())
    assert "turns_by_chain_mark" in plans
    assert "turns_by_words_mark" in plans
    assert "SCAN sessions_app_message" not in plans


def test_a_command_runs_in_no_larger_write_than_its_own(api, monkeypatch):
    notebook, depths, writing = api.notebook, [], obeying.writing
    outside = len(connection.atomic_blocks)

    def noting(*args):
        depths.append(len(connection.atomic_blocks))
        return writing(*args)

    monkeypatch.setattr(obeying, "writing", noting)
    api.chat().command("Remember that I like tea.")
    over_rest = max(depths)
    depths.clear()
    assert "remember" in send(notebook, "Remember that I drive a Skoda.").outcome
    assert max(depths) == over_rest <= outside + 1
