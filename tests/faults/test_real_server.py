"""One installation with two web processes and the real worker, restarted once."""

import os
import signal
from contextlib import contextmanager

import pytest

from tests.faults.calls import Remote
from tests.support.database import migrated
from tests.support.server import Server

pytestmark = pytest.mark.slow

CANARY = "quokkazephyr"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    (folder / "temporary").mkdir()
    with Server(migrated(folder / "data"), {"TMPDIR": folder / "temporary"}, workers=2) as server:
        yield server


@pytest.fixture(scope="module")
def agent(server):
    return Remote(server, server.token("owner", "scout"))


@contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_what_one_web_process_forgets_the_other_no_longer_recalls(server, agent):
    # A connection stays with the process that accepted it, which cannot be the paused one.
    left, right = agent.for_user("ann"), agent.for_user("ann")
    for api, other in zip((left, right), server.pids("web"), strict=True):
        with paused(other):
            assert api.search("locker") == []

    path = f"memories/{left.save('My locker is 4417.')['id']}/"
    assert right.search("locker") == left.search("locker") == ["My locker is 4417."]
    right.patch(path, {"text": "My locker is 4418."})
    assert left.search("locker") == ["My locker is 4418."]
    left.delete(path)
    assert right.search("locker") == left.search("locker") == []


def test_a_canary_reaches_no_file_and_no_log(server, agent):
    api = agent.for_user("bob")
    chat = api.chat()
    fields = {"text": f"The code name is {CANARY}.", "key": CANARY, "topics": [CANARY]}
    saved = api.post("memories/", fields, headers={"Idempotency-Key": CANARY})
    api.patch(f"memories/{saved['id']}/", {"text": f"The code name is still {CANARY}."})
    api.put(f"workspace/{CANARY}", {"text": CANARY})
    api.post("memories/", {"text": CANARY, "kind": CANARY}, expect=400)
    chat.say(f"My dog is called {CANARY}.")
    chat.reply(f"Hello to {CANARY}.")
    server.settle()
    assert len(api.search(CANARY)) == 2
    assert api.texts(key=CANARY) == [f"The code name is still {CANARY}."]
    assert CANARY in chat.prompt()

    files = [path for path in server.data_dir.parent.rglob("*") if path.is_file()]
    contents = b"".join(path.read_bytes() for path in [*files, server.log_path]).lower()
    assert saved["id"].replace("-", "").encode() in contents
    for secret in (CANARY, api.secret):
        assert secret.lower().encode() not in contents


def test_memory_and_sessions_go_on_after_a_restart_in_a_moved_folder(server, agent):
    chat = agent.chat()
    chat.say("I live in Lisbon.")
    chat.reply("A fine city.")
    server.settle()

    assert server.stop() == 0
    server.data_dir = server.data_dir.rename(server.data_dir.with_name("moved é"))
    server.start()

    assert agent.chat().id == chat.id
    chat.say("I am allergic to peanuts.")
    assert "A fine city." in chat.prompt()
    server.settle()
    assert "Lisbon" in agent.chat("other").prompt(query="Where do I live?")
    assert "peanuts" in agent.search("allergies")[0]
    assert not server.data_dir.with_name("data").exists()
    assert "Traceback" not in server.log
