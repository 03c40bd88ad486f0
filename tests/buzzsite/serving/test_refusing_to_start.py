import socket
import sqlite3
from contextlib import closing

import pytest

from tests.support.server import Server, free_port

pytestmark = pytest.mark.slow

KEYWORDS_ONLY = {"BUZZSITE_EMBEDDING_MODEL": "none"}


def refusal(server, *arguments):
    """The one line with which `serve` gives up."""
    result = server.run("serve", f"--port={server.port}", *arguments, check=False, timeout=60)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BUZZSITE_MEMORY_CAP", "plenty"),
        ("BUZZSITE_BROKER_URL", "reddis://:hunter2@127.0.0.1"),
        ("BUZZSITE_DATABASE_URL", "postgres://buzzsite:hunter2/buzzsite"),
        ("BUZZSITE_DATA_DIR", f"{__file__}/data"),
    ],
    ids=["number", "broker", "database", "folder"],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    line = refusal(Server(tmp_path, {name: value}))

    assert name in line
    assert "hunter2" not in line


def test_an_unreachable_database_is_reported_without_its_password(tmp_path):
    url = f"postgres://buzzsite:hunter2@127.0.0.1:{free_port()}/buzzsite"

    line = refusal(Server(tmp_path, {"BUZZSITE_DATABASE_URL": url}))

    assert "Connection refused" in line
    assert "hunter2" not in line


def test_a_file_that_is_no_database_is_reported_and_kept(tmp_path):
    (tmp_path / "db.sqlite3").write_text("Not a database. " * 100)

    assert "not a database" in refusal(Server(tmp_path))
    assert (tmp_path / "db.sqlite3").read_text() == "Not a database. " * 100


def test_a_database_from_a_later_release_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database, database:
        database.execute("CREATE TABLE django_migrations (id, app, name, applied)")
        database.execute(
            "INSERT INTO django_migrations VALUES (1, 'memories', '9999_later', '2030-01-01')"
        )

    assert "later release, with the migration memories.9999_later" in refusal(Server(tmp_path))


def test_a_port_in_use_is_reported(tmp_path):
    server = Server(tmp_path)
    with socket.create_server(("127.0.0.1", server.port)):
        assert f"port {server.port}: Address already in use" in refusal(server)


def test_a_wrong_or_missing_master_key_stops_it_before_any_migration(tmp_path):
    with Server(tmp_path, KEYWORDS_ONLY, only="web") as server:
        api = server.client(server.token("owner", "assistant"))
        api.post("memories/", json={"text": "A fact."}).raise_for_status()
    server.run("migrate", "sessions", "zero")
    key_file = tmp_path / "master.key"

    def contents():
        with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database:
            return list(database.iterdump())

    before = contents()

    key_file.write_text("a key that sealed nothing here")
    assert "Wrong master key" in refusal(server)
    key_file.unlink()
    assert str(key_file) in refusal(server)

    assert not key_file.exists()
    assert contents() == before
