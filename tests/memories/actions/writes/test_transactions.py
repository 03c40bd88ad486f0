import gc
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection

from memories.actions.writes.transactions import one_write, write_if_free


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's lock.")
def test_collecting_garbage_under_the_lock_does_not_wait_for_a_thread_that_was_refused():
    refused = Event()

    def try_and_then_wait():
        try:
            was_free = write_if_free(lambda: None)
            refused.set()
            with one_write():
                return was_free
        finally:
            connection.close()

    gc.disable()
    try:
        with ThreadPoolExecutor(1) as pool:
            with one_write():
                waiting = pool.submit(try_and_then_wait)
                assert refused.wait(30)
                time.sleep(0.2)  # Nothing tells when it has begun to wait inside SQLite.
                gc.collect()
            assert waiting.result() is False
    finally:
        gc.enable()
