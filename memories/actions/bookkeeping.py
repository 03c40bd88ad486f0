"""What a search or a context records about itself: use and traces. It never waits for a writer.

In a web process use always waits, for a moment, and a trace waits when the account is locked. They
are written by a background thread or by the account's next write, whichever has the lock first, so
that eviction sees the use and a reply finds its trace. A killed process loses those that wait.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from uuid import UUID

from django.db import DatabaseError, close_old_connections, connection
from django.db.models import QuerySet

from memories.actions.writes.collisions import is_collision
from memories.actions.writes.transactions import Work, if_undone, write_if_free
from memories.models import Account
from memories.prepared import prepared

logger = logging.getLogger(__name__)

# An account with more entries than this has long been locked, and its oldest are dropped.
MOST_WAITING = 5000
# They are written in pieces, so as not to become a long lock themselves.
MOST_AT_ONCE = 50
PAUSE = 0.02
# Each write slows the search that it meets, so the use of a run of searches is written together.
REST = 0.2

_waiting: dict[UUID, list[Work]] = {}
_lock = threading.Condition()
_clerk: threading.Thread | None = None
_awaited = threading.Event()
# The account whose entries the clerk has taken and not yet committed.
_in_hand: UUID | None = None
_in_background = False


@contextmanager
def in_background() -> Iterator[None]:
    """For the life of a web process. Any other might end before its clerk has written."""
    global _in_background
    _in_background = True
    try:
        yield
    finally:
        _in_background = False
        flush(timeout=2)


def record(account_id: UUID, entry: Work) -> None:
    """It runs under the account's lock, perhaps later, when what it refers to may be gone."""
    is_behind = account_id in _waiting and not connection.in_atomic_block
    if is_behind or not _try(partial(_write_one, account_id, entry)):
        _put(account_id, [entry])
        _awaited.set()


def record_soon(account_id: UUID, entry: Work) -> None:
    """For what the answer does not depend on."""
    if _in_background and not connection.in_atomic_block:
        _put(account_id, [entry])
    else:
        record(account_id, entry)


def write_waiting(account_id: UUID, *, limit: int | None = None) -> None:
    """Call it in a `one_write`, with the account locked."""
    with _lock:
        waiting = _waiting.pop(account_id, [])
        entries, rest = waiting[:limit], waiting[limit:] if limit else []
        if rest:
            _waiting[account_id] = rest
    if entries:
        if_undone(partial(_put, account_id, entries, first=True))
    for entry in entries:
        entry()


def flush(account_id: UUID | None = None, *, timeout: float) -> None:
    """Wait until this account's entries are written, or everybody's."""

    def is_done() -> bool:
        if account_id is None:
            return not (_waiting or _in_hand)
        return account_id not in _waiting and account_id != _in_hand

    _awaited.set()
    with _lock:
        _lock.wait_for(is_done, timeout)


def _try(write: Work) -> bool:
    try:
        return write_if_free(write)
    except DatabaseError as error:
        if is_collision(error):
            return False
        raise


def _write_one(account_id: UUID, entry: Work) -> None:
    if _locked(account_id):
        write_waiting(account_id)
        entry()


def _put(account_id: UUID, entries: Sequence[Work], *, first: bool = False) -> None:
    global _clerk
    with _lock:
        waiting = _waiting.setdefault(account_id, [])
        place = 0 if first else len(waiting)
        waiting[place:place] = entries
        del waiting[:-MOST_WAITING]
        if _clerk is None:
            _clerk = threading.Thread(target=_work_off, name="bookkeeping", daemon=True)
            _clerk.start()
        _lock.notify_all()


def _work_off() -> None:
    while True:
        with _lock:
            _lock.notify_all()
            _lock.wait_for(lambda: _waiting)
        time.sleep(PAUSE)
        _awaited.clear()
        for account_id in list(_waiting):
            with _holding(account_id):
                try:
                    _try(partial(_write_some, account_id))
                except Exception:
                    logger.exception("Use or traces could not be recorded.")
                    _drop(account_id)
        with suppress(Exception):  # The clerk must outlive a broken connection.
            close_old_connections()  # PostgreSQL's goes back to the pool.
        if not _waiting:
            _awaited.wait(REST)


@contextmanager
def _holding(account_id: UUID) -> Iterator[None]:
    global _in_hand
    _in_hand = account_id
    yield
    with _lock:
        _in_hand = None
        _lock.notify_all()


def _write_some(account_id: UUID) -> None:
    if _locked(account_id):
        write_waiting(account_id, limit=MOST_AT_ONCE)
    else:
        _drop(account_id)


def _drop(account_id: UUID) -> None:
    with _lock:
        _waiting.pop(account_id, None)


@prepared
def _locked(pk: UUID) -> "QuerySet[Account, UUID]":
    return Account.objects.select_for_update(no_key=True).filter(pk=pk).values_list("pk", flat=True)
