"""What each release stored must open, whole, in this one. The keys here guard invented data."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.exchange.moving import bring, take
from tests.support.server import Server

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/replies.json"))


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


def test_its_export_imports(release, api):
    exported = (release / "export.json").read_bytes()
    bring(api.agent, exported)
    then, now = (json.loads(export)["notebooks"] for export in (exported, take(api.agent)))
    for notebook in then:
        for memory in notebook["memories"]:
            del memory["id"]  # An import gives new ones.
    assert trimmed(now, then) == then
