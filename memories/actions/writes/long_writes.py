"""Lets one write hold SQLite's lock for longer than others would otherwise wait.

A writer gives up after 20 seconds, since something must then be wrong. But an import's memories
arrive in one transaction, which at the limit takes longer. So it says that it is at work, by a lock
beside the database that ends with its process, and meanwhile the others go on waiting.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from filelock import FileLock, Timeout

from memories.actions.writes.transactions import SQLITE_BUSY, one_write

# SQLite refuses at once, without waiting, a connection that is in the middle of a read.
PAUSE = 0.05


@contextmanager
def long_write() -> Iterator[None]:
    with ExitStack() as announced, one_write():
        # Only once it has the lock, or it would itself wait for ever.
        if connection.vendor == "sqlite":
            announced.enter_context(_announcement())
        yield


@receiver(connection_created)
def _make_patient(connection: BaseDatabaseWrapper, **_: object) -> None:
    if connection.vendor == "sqlite" and _waiting_it_out not in connection.execute_wrappers:
        # First in the list, since `execute_wrapper` takes its own off the end.
        connection.execute_wrappers.insert(0, _waiting_it_out)


def _waiting_it_out(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    while True:
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            is_busy = getattr(error.__cause__, "sqlite_errorname", "") == SQLITE_BUSY
            if not (is_busy and _may_wait(context["connection"]) and _is_under_way()):
                raise
        time.sleep(PAUSE)


def _may_wait(database: BaseDatabaseWrapper) -> bool:
    """`write_if_free` has asked not to."""
    return bool(database.connection.execute("PRAGMA busy_timeout").fetchone()[0])


def _is_under_way() -> bool:
    try:
        with _announcement().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _announcement() -> FileLock:
    return FileLock(f"{connection.settings_dict['NAME']}.lock", mode=0o600)
