import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.faults.calls import KEYWORDS_ONLY, Remote
from tests.support.database import migrated
from tests.support.server import Server, wait_until

pytestmark = pytest.mark.slow

MESSAGES = 6000


def test_an_erasure_that_is_killed_midway_is_finished_later(tmp_path):
    def count(table):
        with closing(sqlite3.connect(tmp_path / "db.sqlite3", timeout=20)) as database:
            return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    with Server(migrated(tmp_path), KEYWORDS_ONLY) as server:
        api = Remote(server, server.token("owner", "scout"))
        chat = api.for_user("ann").chat("help")
        for _ in range(MESSAGES // 1000):
            chat.post(*[{"role": "user", "content": "Hello"}] * 1000, history=True)
        [worker] = map(psutil.Process, server.pids("worker"))

        api.delete("users/ann/")
        left = count("sessions_app_message")
        wait_until(lambda: count("sessions_app_message") < left, "the worker to begin")
        worker.kill()
        assert count("sessions_app_message") > 0
        chat.api.get(chat.path, expect=404)
        api.save("Others carry on.")

        wait_until(lambda: count("memories_account") == 1, "the erasure to finish", timeout=120)
        assert count("sessions_app_message") == count("memories_channel") == 0
