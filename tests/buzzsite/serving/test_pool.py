import threading

import pytest

from buzzsite.serving.pool import WarmPool
from tests.support.server import wait_until


def test_jobs_that_come_one_at_a_time_stay_on_one_thread():
    pool, together = WarmPool(3, name="test"), threading.Barrier(3)
    for future in [pool.submit(together.wait, 10) for _ in range(3)]:
        future.result(10)
    threads = set()
    for _ in range(3):
        wait_until(lambda: len(pool._idle) == 3, "the threads to be idle")
        threads.add(pool.submit(threading.get_ident).result(10))
    assert len(threads) == 1


def test_jobs_past_its_size_wait_their_turn_unless_cancelled():
    pool, go, done = WarmPool(1, name="test"), threading.Event(), []
    pool.submit(go.wait, 10)
    first, cancelled, last = (pool.submit(done.append, number) for number in range(3))
    assert cancelled.cancel() and not first.done()
    go.set()
    last.result(10)
    assert done == [0, 2]


def test_a_job_that_fails_tells_its_caller_and_keeps_its_thread():
    pool = WarmPool(1, name="test")
    with pytest.raises(ValueError, match="seven"):
        pool.submit(int, "seven").result(10)
    assert pool.submit(int, "7").result(10) == 7
