"""One account's writes hold up no search, no context and no other account."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection

from buzzsite.serving import thread_switching
from buzzsite.serving.write_queue import MOST_WRITES, FewWritesEach
from memories.access import SERVICE
from memories.actions import bookkeeping
from memories.actions.remember import remember
from memories.actions.writes.locking import after_unlock, one_write, writing
from memories.models import Memory
from memories.recall.search import NotebookCorpus
from sessions_app.models import Session, Trace
from tests.support.api import Api, run_worker
from tests.support.server import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def in_thread(pool, call):
    def run():
        try:
            return call()
        finally:
            connection.close()

    return pool.submit(run)


@contextmanager
def locked(notebook, then=lambda: None):
    """Another connection holds the account's lock, and on SQLite everybody's, during the block."""
    held, release = threading.Event(), threading.Event()

    def hold():
        with writing(SERVICE, notebook):
            notebook.memories.update(app="")
            held.set()
            assert release.wait(15), "The block waited for this writer."
            then()

    with ThreadPoolExecutor(1) as pool:
        holder = in_thread(pool, hold)
        assert held.wait(15)
        try:
            yield
        finally:
            release.set()
        holder.result()
    bookkeeping.flush(timeout=15)


def test_a_search_answers_during_a_write_and_its_use_is_recorded_afterwards(api, owner):
    saved = api.save("The kiln fires at 1200 degrees.")
    unused_token = Api(owner, "scout")
    with locked(api.notebook):
        assert unused_token.search("kiln") == [saved["text"]]
    assert api.memories()[0]["last_used_at"] > saved["last_used_at"]


def test_a_context_answers_during_a_write_and_its_reply_finds_the_trace(api, chat):
    saved = api.save("The kiln fires at 1200 degrees.")
    chat.say("How hot is the kiln?")
    with locked(api.notebook):
        context = chat.context()
    assert saved["text"] in context["system"]
    assert saved["id"] in str(api.get(f"traces/{context['trace']}/"))
    chat.reply("Very.")
    assert api.get(f"{chat.path}messages/")["results"][-1]["trace"] == context["trace"]


def test_eviction_sees_use_that_still_waits_to_be_recorded(api, settings):
    settings.MEMORY_CAP = 2
    api.save("The kiln fires at 1200 degrees.")
    api.save("Invoices go out on Fridays.")
    notebook = api.notebook
    with locked(notebook, then=lambda: remember(actor=SERVICE, notebook=notebook, text="Tea.")):
        api.search("kiln", limit=1)
    assert api.texts(state="archived") == ["Invoices go out on Fridays."]


def test_a_waiting_trace_keeps_nothing_that_was_erased_meanwhile(api, chat):
    api.save("The kiln fires at 1200 degrees.")
    other = api.chat("other")

    def erase():
        Memory.objects.all().delete()
        Session.objects.filter(pk=other.id).delete()

    with locked(api.notebook, then=erase):
        kept, _ = chat.context(query="kiln"), other.context(query="kiln")
    [trace] = Trace.objects.all()
    assert (str(trace.pk), trace.entries.count()) == (kept["trace"], 0)


def test_the_rate_limit_counts_requests_made_during_a_write(api, owner, settings):
    settings.RATE_LIMIT = 4
    caller = Api(owner, "scout")
    with locked(api.notebook):
        statuses = [caller.send("GET", "core/").status_code for _ in range(3)]
    statuses += [caller.send("GET", "core/").status_code for _ in range(3)]
    assert statuses == [200] * 4 + [429] * 2


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no pool.")
def test_one_accounts_waiting_saves_leave_the_pool_to_others(api, stranger, settings):
    settings.RATE_LIMIT = 0
    other, waiting = Api(stranger, "scout"), connection.pool.max_size + 4
    with ThreadPoolExecutor(waiting) as pool:
        with locked(api.notebook):
            before = connection.pool.get_stats()["requests_num"]
            connection.close()
            saves = [in_thread(pool, lambda n=n: api.save(f"Bay {n}.")) for n in range(waiting)]
            wait_until(
                lambda: connection.pool.get_stats()["requests_num"] >= before + waiting, "the saves"
            )
            other.save("The stranger is served.")
            assert not any(save.done() for save in saves)
        assert len({save.result()["id"] for save in saves}) == waiting


def test_one_callers_waiting_writes_leave_the_threads_to_reads_and_to_others():
    async def scenario():
        entered, release = [], asyncio.Event()

        async def django(scope, receive, send):
            entered.append(scope["name"])
            await release.wait()

        def call(name, path, token):
            scope = {"type": "http", "method": "POST", "query_string": b"", "name": name}
            return app(scope | {"path": path, "headers": [(b"authorization", token)]}, None, None)

        app = FewWritesEach(django)
        calls = asyncio.gather(
            *(call("save", "/api/v1/memories/", b"a") for _ in range(50)),
            call("search", "/api/v1/memories/search/", b"a"),
            call("other", "/api/v1/memories/", b"b"),
        )
        await asyncio.sleep(0)
        assert entered == ["save"] * MOST_WRITES + ["search", "other"]
        release.set()
        await calls
        assert entered.count("save") == 50

    with ThreadPoolExecutor(1) as pool:  # This thread may have a loop already.
        pool.submit(asyncio.run, scenario()).result()


def test_threads_switch_often_only_while_a_long_request_runs(monkeypatch):
    monkeypatch.setattr(thread_switching, "LONG_REQUEST", 0)

    async def request():
        with thread_switching.sharing_the_gil():
            seen = [sys.getswitchinterval()]
            await asyncio.sleep(0.001)
            seen.append(sys.getswitchinterval())
        return [*seen, sys.getswitchinterval()]

    with ThreadPoolExecutor(1) as pool:
        before, during, after = pool.submit(asyncio.run, request()).result()
    assert during < before == after


def test_nothing_is_embedded_or_indexed_under_a_lock(api, chat, embedder, monkeypatch):
    for number in range(12):
        api.save(f"Bay {number} is damp.")
    calls = []

    def watch(subject, name, counts=lambda *args: True):
        real = getattr(subject, name)

        def watched(*args, **kwargs):
            if counts(*args):
                calls.append((name, connection.in_atomic_block))
            return real(*args, **kwargs)

        monkeypatch.setattr(subject, name, watched)

    watch(embedder, "embed")
    watch(embedder, "embed_query")
    watch(NotebookCorpus, "read", lambda corpus, changed: changed is None)
    said = (
        "I live in Ghent.",
        "Remember that standup is at 09:15.",
        "Update the standup time to 10:30.",
        "What do you remember about standup?",
        "Forget where I live.",
        "I prefer bullet points.",
    )
    body = {"messages": [{"role": "user", "content": text} for text in said]}
    posted = api.post(f"{chat.path}messages/", body, headers={"Idempotency-Key": "1"})
    api.post("memories/", {"text": "The kiln is hot."}, headers={"Idempotency-Key": "2"})
    run_worker()
    assert [c["action"] for c in posted["commands"]] == ["remember", "update", "list", "forget"]
    assert set(calls) == {("embed", False), ("embed_query", False), ("read", False)}


def test_work_for_after_the_lock_waits_for_the_outermost_and_is_dropped_if_undone(api):
    notebook, done = api.notebook, []
    with writing(SERVICE, notebook):
        with writing(SERVICE, notebook):
            after_unlock(lambda: done.append(connection.in_atomic_block))
        with pytest.raises(ZeroDivisionError), one_write():
            after_unlock(lambda: done.append("undone"))
            raise ZeroDivisionError
        assert done == []
    assert done == [False]


def test_a_web_process_records_use_after_it_has_answered(api, settings, django_assert_num_queries):
    settings.MEMORY_CAP = 2
    saved = api.save("The kiln fires at 1200 degrees.")
    api.save("Invoices go out on Fridays.")
    api.search("invoices", limit=1)
    with bookkeeping.in_background():
        with django_assert_num_queries(3):  # The token, the notebook and the results.
            api.search("kiln", limit=1)
        assert api.get(f"memories/{saved['id']}/")["last_used_at"] > saved["last_used_at"]
        api.search("invoices", limit=1)
        assert api.save("Tea is at four.")["evicted"] == [saved["id"]]
