"""The transaction that every write to a notebook runs in.

Without the account's lock, concurrent writers on PostgreSQL pass the cap and save duplicates.
SQLite hides that, as it lets in one writer at a time.

Locks are taken in one order: the agent, end users' accounts, owners' accounts, channels by id,
and then the rows in them. For what that order cannot prevent, see collisions.py.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from django.db import connection
from django.db.models import QuerySet

from memories.access import Actor, check_notebook, find
from memories.actions.bookkeeping import write_waiting
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.transactions import after_unlock as after_unlock
from memories.actions.writes.transactions import is_writing
from memories.actions.writes.transactions import one_write as one_write
from memories.embedding.ahead import NotReady, Ready, using_only
from memories.embedding.vectors import embed
from memories.errors import NotFound
from memories.models import Account, Channel, Memory, Notebook
from memories.prepared import prepared

R = TypeVar("R")

# A write that keeps needing new texts embedded is chasing other writers, and must end.
MOST_RERUNS = 8

_turns: "WeakValueDictionary[UUID, threading.Lock]" = WeakValueDictionary()
_turns_lock = threading.Lock()
# The notebook that an enclosing `writing` has locked.
_held: ContextVar[Notebook | None] = ContextVar("held", default=None)


@contextmanager
def writing(actor: Actor, notebook: Notebook) -> Iterator[Account]:
    check_notebook(actor, notebook)
    with _in_turn(notebook):
        held = _held.get()
        locked = held if held and held.pk == notebook.pk else _lock_notebook(notebook.pk)
        write_waiting(locked.account_id)
        token = _held.set(locked)
        try:
            yield locked.account
        finally:
            _held.reset(token)


@rerun_on_collision
def embedding_first(
    write: Callable[[], R], notebook: Notebook | None = None, *, texts: Sequence[str] = ()
) -> R:
    """Run it as one write, with all that it embeds embedded outside. See embedding/ahead.py.

    `texts` are those that it is known to need, which saves running it twice.
    """
    if is_writing():
        return write()
    ready: Ready = {}
    try:
        with using_only(ready):
            embed(texts)
    except NotReady as lack:
        ready |= lack.make()
    for _ in range(MOST_RERUNS):
        try:
            with _in_turn(notebook), using_only(ready):
                return write()
        except NotReady as lack:
            ready |= lack.make()
    with _in_turn(notebook):
        return write()


@contextmanager
def _in_turn(notebook: Notebook | None) -> Iterator[None]:
    """An account's writers queue in the process, or they would fill PostgreSQL's pool waiting."""
    if notebook is None or connection.vendor == "sqlite" or connection.in_atomic_block:
        with one_write():
            yield
        return
    with _turns_lock:
        turn = _turns.setdefault(notebook.account_id, threading.Lock())
    if not turn.acquire(blocking=False):
        connection.close()
        turn.acquire()
    with ExitStack() as held:
        held.callback(turn.release)
        with one_write():
            after_unlock(held.close)  # Before the rest, which may write again.
            yield


def _lock_notebook(pk: UUID) -> Notebook:
    for notebook in _locked_notebooks(pk):
        return notebook
    raise NotFound("notebook")


@prepared
def _locked_notebooks(pk: UUID) -> QuerySet[Notebook]:
    # Its own row too, or PostgreSQL would not see that it was erased while this waited.
    notebooks = Notebook.objects.select_for_update(of=["account", "self"], no_key=True)
    return notebooks.select_related("account__owner").filter(pk=pk)


def lock_account(pk: UUID) -> Account:
    accounts = Account.objects.select_for_update(of=["self"], no_key=True)
    return find(accounts.select_related("owner"), pk, what="notebook")


def lock_accounts(accounts: QuerySet[Account]) -> None:
    locked = Account.objects.select_for_update(no_key=True).filter(pk__in=accounts.values("pk"))
    list(locked.order_by("-user_id", "pk").values_list("pk"))


def lock_channels(channels: QuerySet[Channel]) -> set[UUID]:
    """Return the ids of those that still exist."""
    locked = channels.select_for_update(of=["self"], no_key=True)
    return set(locked.order_by("pk").values_list("pk", flat=True))


def current(memory: Memory) -> Memory:
    """Read it again under the lock, since it may have been changed or forgotten meanwhile."""
    return find(memory.notebook.memories.all(), memory.pk, what="memory")
