import errno
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults.calls import KEYWORDS_ONLY, Remote
from tests.support.database import migrated
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture
def disk():
    """A file system of 16 MB."""
    with tempfile.TemporaryDirectory(prefix="buzzsite-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path):
    with pytest.raises(OSError) as failure, path.open("wb", buffering=0) as file:
        for _ in range(10_000):
            file.write(bytes(4096))
    assert failure.value.errno == errno.ENOSPC


def test_a_full_disk_gives_a_clear_error_and_no_damage(disk):
    with Server(migrated(disk / "data"), KEYWORDS_ONLY) as server:
        api = Remote(server, server.token("owner", "scout"))
        chat = api.chat()
        kept = [api.save("Standup is at 09:15.")["text"]]
        fill(disk / "ballast")

        # SQLite has some room left inside its own files.
        for number in range(200):
            text = f"Report {number}: " + "all is well. " * 4000
            if (response := api.send("POST", "memories/", {"text": text})).status_code != 201:
                break
            kept.append(text)
        assert (response.status_code, response.json()["error"]["code"]) == (507, "disk_full")
        chat.post({"role": "user", "content": "All is well. " * 40_000}, expect=507)
        assert api.texts() == kept
        assert "09:15" in api.search("standup")[0]
        assert "09:15" in chat.prompt(query="When is standup?")
        for _ in range(50):  # Until not even its entry in the log fits.
            assert "09:15" in api.send("GET", "export/").text
        assert server.health()["status"] == "ok"

        (disk / "ballast").unlink()
        chat.say("I live in Lisbon.")
        server.settle(timeout=120)
        *earlier, learned = api.texts()
        assert earlier == kept
        assert "Lisbon" in learned
        assert chat.history() == ["I live in Lisbon."]

    with closing(sqlite3.connect(disk / "data" / "db.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
