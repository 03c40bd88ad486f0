"""What runs on every turn, or every few seconds, reads no table whole, however large it grows."""

import pytest
from django.db import connection
from django.test import Client

from memories import tasks as memory_tasks
from sessions_app import tasks
from tests.support.api import run_worker

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plans")

# A sweep's row lasts only until its work is done.
HARMLESS = ("SCAN CONSTANT", "SCAN subquery", "SCAN sessions_app_sweep ")


def scans(work):
    statements = []

    def note(execute, sql, parameters, many, context):
        if sql.startswith(("SELECT", "UPDATE", "DELETE")):
            statements.append((sql, parameters))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note):
        work()
    assert statements
    with connection.cursor() as cursor:
        return {
            step: sql
            for sql, parameters in statements
            for *_, step in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", parameters).fetchall()
            if step.startswith("SCAN") and not step.startswith(HARMLESS)
        }


def test_an_idle_server_reads_no_table_whole(db):
    def idle():
        tasks.sweep()
        memory_tasks.embed_memories()
        memory_tasks.archive_expired()
        Client().get("/healthz")

    assert scans(idle) == {}


def test_a_turn_and_what_follows_it_read_no_table_whole(api, chat):
    def turn():
        saved = api.save("Standup is at 09:15.")
        chat.say("Standup moved to 10:30. Is that on the calendar?")
        chat.context()
        chat.reply("It is now.")
        run_worker()
        api.post("messages/search/", {"query": "standup"})
        chat.state()
        api.delete(f"memories/{saved['id']}/")

    assert scans(turn) == {}
