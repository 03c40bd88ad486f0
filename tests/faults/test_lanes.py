import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sessions_app.lanes import Lanes


@pytest.mark.parametrize(("count", "key"), [(1, "other"), (2, "slow")], ids=["full", "same key"])
def test_a_job_that_cannot_start_frees_its_thread_and_runs_once_later(count, key):
    lanes, done = Lanes(count), []
    started, release = threading.Event(), threading.Event()

    def slow():
        started.set()
        release.wait(30)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(lanes.run, "slow", slow)
        started.wait(30)
        for _ in range(3):
            lanes.run(key, lambda: done.append(key))
        assert done == []
        release.set()
    assert done == [key]


def test_a_job_that_fails_gives_up_its_lane():
    lanes, done = Lanes(1), []
    with pytest.raises(ZeroDivisionError):
        lanes.run("key", lambda: 1 / 0)
    lanes.run("key", lambda: done.append("again"))
    assert done == ["again"]
