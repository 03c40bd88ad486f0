import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from memories.errors import Invalid
from memories.exchange.buddy import stores
from memories.exchange.importers import read_location
from memories.exchange.records import Bundle, Entry
from tests.memories.exchange.reading import utc


@pytest.fixture
def closed_port():
    """Ours for the length of the test, with nothing listening on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_classic_rows_and_python_reprs_are_read_and_never_run(tmp_path):
    path, trap = tmp_path / "old ?#%.db", tmp_path / "ran"
    rows = [
        ("1", "ana", repr({"memory": "It's Ana", "input": None, "topic": "name"})),
        ("2", "ana", f"open({str(trap)!r}, 'w')"),
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute('CREATE TABLE "my ""notes""" (id, user_id, memory)')
        database.executemany('INSERT INTO "my ""notes""" VALUES (?, ?, ?)', rows)
    bundle = read_location(str(path))
    assert [(e.text, e.topics, e.key) for e in bundle.entries] == [
        ("It's Ana", ("name",), "buddy/1")
    ]
    assert [str(skipped.place) for skipped in bundle.skipped] == ['my "notes", row 2']
    assert not trap.exists()


def test_buddys_times_are_local_both_ways(tmp_path, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    path, said = tmp_path / "out.db", utc(2025, 3, 4, 0, 30)
    stores.write(stores.sqlite_url(path), Bundle(entries=[Entry("A", id="1", observed_at=said)]))
    assert b"2025-03-04T09:30:00" in path.read_bytes()
    assert read_location(str(path)).entries[0].observed_at == said


def test_a_cut_off_or_foreign_database_is_refused(tmp_path):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE orders (id)")
    with pytest.raises(Invalid, match="No Buddy memories"):
        read_location(str(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(Invalid, match="SQLite failed"):
        read_location(str(path))


def test_a_missing_driver_names_the_extra_to_install(monkeypatch, closed_port):
    monkeypatch.setitem(sys.modules, "pymongo", None)
    monkeypatch.delitem(sys.modules, "memories.exchange.buddy.mongodb", raising=False)
    with pytest.raises(Invalid, match=r"pip install 'buzzsite\[mongodb\]'"):
        read_location(f"mongodb://127.0.0.1:{closed_port}")


def test_a_store_that_is_down_is_named_without_its_password(closed_port):
    with pytest.raises(Invalid, match="PostgreSQL failed") as refused:
        read_location(f"postgresql://me:hunter2@127.0.0.1:{closed_port}/ai")
    assert "hunter2" not in refused.value.message


def test_a_web_address_is_not_fetched(closed_port):
    with pytest.raises(Invalid, match="not a store"):
        read_location(f"http://127.0.0.1:{closed_port}/memories.json")


def test_the_owner_and_an_end_user_named_default_are_never_merged(tmp_path):
    bundle = Bundle(entries=[Entry("Mine", id="1"), Entry("Theirs", id="2", user_id="default")])
    with pytest.raises(Invalid, match="one at a time"):
        stores.write(stores.sqlite_url(tmp_path / "out.db"), bundle)
