import os
import signal

import psutil
import pytest

from buzzsite.serving import supervisor
from tests.support.database import migrated
from tests.support.server import Server, wait_until

pytestmark = pytest.mark.slow

KEYWORDS_ONLY = {"BUZZSITE_EMBEDDING_MODEL": "none"}


def running(processes):
    """Those that have not ended. In a container, nothing may ever reap an ended orphan."""
    _, alive = psutil.wait_procs(processes, timeout=0)
    return [p for p in alive if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_killed_children_are_replaced_and_work_goes_on(tmp_path):
    with Server(migrated(tmp_path), KEYWORDS_ONLY) as server:
        api = server.client(server.token("owner", "assistant"))
        killed = server.pids()
        assert len(killed) == 2
        for pid in killed:
            os.kill(pid, signal.SIGKILL)

        channel = api.post("channels/", json={"name": "general", "kind": "channel"}).json()
        session = api.post("sessions/", json={"channel": channel["id"]}).json()
        said = {"messages": [{"role": "user", "content": "I live in Lisbon."}]}
        api.post(f"sessions/{session['id']}/messages/", json=said).raise_for_status()
        server.settle()

        assert "Lisbon" in api.get("memories/").json()["results"][0]["text"]
        assert len(set(server.pids()) - set(killed)) == 2
        assert "The web process was ended by signal 9" in server.log


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=str)
def test_no_process_outlives_the_supervisor(tmp_path, stop):
    with Server(migrated(tmp_path), KEYWORDS_ONLY, workers=2) as server:
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert len(server.pids("web")) == 2

        server.process.send_signal(stop)

        assert server.process.wait(20) == (-stop if stop == signal.SIGKILL else 0)
        wait_until(lambda: not running(family), "the children to end", timeout=20)
        assert server.health() == {}
        assert "Traceback" not in server.log


def test_a_child_that_keeps_failing_is_restarted_ever_more_slowly():
    delays = [0]
    for _ in range(9):
        delays.append(supervisor.restart_delay(delays[-1], ran_for=1))

    assert delays[1:] == [0.25, 0.5, 1, 2, 4, 8, 16, 30, 30]
    assert supervisor.restart_delay(30, ran_for=3600) == 0.25
