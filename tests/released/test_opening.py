"""What each release stored must open, whole, in this one. The keys here guard invented data."""

import gzip
import json
import re
import sqlite3
import tarfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from memories.exchange.formats import native_json
from tests.memories.exchange.moving import bring, take
from tests.support.server import Server
from tests.support.services import Postgres

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/replies.json"))
EXPORTS = sorted(Path(__file__).parent.glob("*/export.json"))
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
KEYWORDS_ONLY = {"BUZZSITE_EMBEDDING_MODEL": "none"}
# The first release kept instructions unsealed. These would be refused today, and must still open.
FIRST = Path(__file__).with_name("0.1.0")
INSTRUCTIONS = "Greet the quokkazephyr 🐝. Password: hunter22"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def unpack(release, folder, *names):
    with tarfile.open(release / "data.tar.xz") as archive:
        for member in archive:
            if not names or member.name in names:
                (folder / member.name).write_bytes(archive.extractfile(member).read())


def trimmed(now, then):
    """`now` without the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: trimmed(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(trimmed, now, then))
    return now


def assert_reads_as_it_did(release, server):
    recorded = json.loads((release / "replies.json").read_text())
    api = server.client(recorded["token"])
    for route, then in recorded["replies"].items():
        assert trimmed(api.get(route).json(), then) == then, route
    found = api.post("memories/search/", json={"query": "peanuts"}).json()["results"]
    assert "peanuts" in found[0]["text"]
    return api


def test_there_is_a_release_to_open():
    assert RELEASES


def test_its_data_folder_opens(release, tmp_path):
    unpack(release, tmp_path)
    # No worker, whose housekeeping would rightly archive what has grown old since.
    with Server(tmp_path, only="web") as server:
        api = assert_reads_as_it_did(release, server)
        assert api.post("memories/", json={"text": "standup is AT 10:30."}).status_code == 200
        server.run("doctor")


def test_its_backup_restores(release, tmp_path):
    unpack(release, tmp_path, "master.key")
    server = Server(tmp_path, only="web")
    server.run("restore", release / "buzzsite.backup")
    with server:
        assert_reads_as_it_did(release, server)


def renumbered(export):
    """An import gives new ids, so each is replaced by its place among them."""
    ids = {}
    return json.loads(UUID.sub(lambda id: str(ids.setdefault(id[0], len(ids))), export.decode()))


def test_each_version_of_the_export_has_a_file():
    versions = {json.loads(path.read_bytes())["version"] for path in EXPORTS}
    assert versions == set(range(1, native_json.VERSION + 1))


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.parent.name)
def test_its_export_imports(path, api):
    assert not bring(api.agent, path.read_bytes()).skipped
    then, now = renumbered(path.read_bytes()), renumbered(take(api.agent))
    del then["version"], then["agent"]
    assert trimmed(now, then) == then


def assert_instructions_are_sealed_and_whole(server):
    token = server.token("ada")
    assert not [path for path in server.data_dir.glob("db.*") if b"quokka" in path.read_bytes()]
    with server:
        changed = server.client(token).patch("agents/scout/", json={"review_learned": True})
    assert changed.json()["instructions"] == INSTRUCTIONS


@pytest.mark.slow
def test_instructions_in_the_first_releases_data_folder_are_sealed(tmp_path):
    unpack(FIRST, tmp_path)
    with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database, database:
        database.execute("UPDATE memories_agent SET instructions = ?", [INSTRUCTIONS])
    assert_instructions_are_sealed_and_whole(Server(tmp_path, KEYWORDS_ONLY, only="web"))


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_instructions_in_the_first_releases_backup_are_sealed(tmp_path, database):
    unpack(FIRST, tmp_path, "master.key")
    lines = [
        *map(json.loads, gzip.decompress((FIRST / "buzzsite.backup").read_bytes()).splitlines())
    ]
    at = [isinstance(line, dict) and line.get("model") for line in lines].index("memories.agent")
    lines[at + 1][lines[at]["columns"].index("instructions")] = INSTRUCTIONS
    backup = tmp_path / "with-instructions.backup"
    backup.write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    with ExitStack() as stack:
        server = Server(tmp_path, KEYWORDS_ONLY, only="web")
        if database == "postgresql":
            if not Postgres.program:
                pytest.skip("PostgreSQL is not installed.")
            server.env["BUZZSITE_DATABASE_URL"] = stack.enter_context(Postgres()).url
        server.run("restore", backup)
        assert_instructions_are_sealed_and_whole(server)
