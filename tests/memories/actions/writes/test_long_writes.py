import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from memories.actions.writes.transactions import one_write, write_if_free
from memories.models import Heartbeat
from tests.memories.exchange.moving import bring, held
from tests.support.api import Api

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's lock."),
]


def impatiently(write):
    """With 20 ms in place of 20 seconds."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout = 20")
        return write()
    finally:
        connection.close()


def test_writers_wait_for_as_long_as_an_import_takes(api, stranger):
    other, started = Api(stranger, "other"), []
    writes = [
        lambda: other.post("memories/", {"text": "The kiln is in Ghent."}),
        lambda: Heartbeat.objects.update(at=timezone.now()),  # With no transaction.
    ]

    with ThreadPoolExecutor() as pool:

        def under_the_lock(done, total):
            started.extend(pool.submit(impatiently, write) for write in writes)
            assert pool.submit(impatiently, lambda: write_if_free(print)).result(30) is False
            time.sleep(0.5)  # Nothing tells when they have begun to wait inside SQLite.
            assert not any(each.done() for each in started)

        bring(api.agent, "I row on Sundays.", progress=under_the_lock)

    assert [each.exception() for each in started] == [None, None]
    assert held(api.agent) == {"": {"I row on Sundays."}}
    assert held(other.agent) == {"": {"The kiln is in Ghent."}}


def test_a_writer_still_gives_up_on_any_other_lock(api):
    bring(api.agent, "I row on Sundays.")
    with ThreadPoolExecutor() as pool, one_write():
        write = pool.submit(impatiently, lambda: Heartbeat.beat("late"))
        assert isinstance(write.exception(30), OperationalError)
