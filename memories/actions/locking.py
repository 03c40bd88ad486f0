"""The transaction that every write to a notebook runs in.

Without the account's lock, concurrent writers on PostgreSQL pass the cap and save duplicates.
SQLite hides that, as it lets in one writer at a time.

Locks are taken in one order: the agent, end users' accounts, owners' accounts, channels by id,
and then the rows in them. For what that order cannot prevent, see collisions.py.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.access import Actor, check_notebook, find
from memories.actions.collisions import rerun_on_collision
from memories.errors import NotFound
from memories.models import Account, Channel, Memory, Notebook
from memories.prepared import prepared
from memories.recall.ahead import NotReady, Ready, using_only
from memories.recall.vectors import embed

R = TypeVar("R")

# A write that keeps needing new texts embedded is chasing other writers, and must end.
MOST_RERUNS = 8

_after_unlock: ContextVar[list[Callable[[], object]] | None] = ContextVar("after", default=None)


@contextmanager
def one_write() -> Iterator[None]:
    """A transaction, to be used in place of `atomic` round actions, so `after_unlock` waits."""
    outer = _after_unlock.get()
    waiting: list[Callable[[], object]] = []
    token = _after_unlock.set(waiting)
    try:
        with transaction.atomic():
            yield
    finally:
        _after_unlock.reset(token)
    if outer is not None:
        outer.extend(waiting)
        return
    for work in waiting:
        work()


def after_unlock(work: Callable[[], object]) -> None:
    """Run it in this thread once the outermost write has committed, before its caller goes on.

    It is dropped if the write is undone. A crash drops it too, so what it has to do must be in
    the rows, for a sweep to find. Its own writes need their own `rerun_on_collision`.
    """
    if (waiting := _after_unlock.get()) is None:
        work()
    else:
        waiting.append(work)


@rerun_on_collision
def embedding_first(write: Callable[[], R], *, texts: Sequence[str] = ()) -> R:
    """Run it as one write, with all that it embeds embedded outside. See recall/ahead.py.

    `texts` are those that it is known to need, which saves running it twice.
    """
    if _after_unlock.get() is not None:
        return write()
    ready: Ready = {}
    try:
        with using_only(ready):
            embed(texts)
    except NotReady as lack:
        ready |= lack.make()
    for _ in range(MOST_RERUNS):
        try:
            with one_write(), using_only(ready):
                return write()
        except NotReady as lack:
            ready |= lack.make()
    with one_write():
        return write()


@contextmanager
def writing(actor: Actor, notebook: Notebook) -> Iterator[Account]:
    check_notebook(actor, notebook)
    with one_write():
        account = lock_account(notebook.account_id)
        # It may have been erased while this waited for the lock.
        if not _notebook_ids(notebook.pk):
            raise NotFound("notebook")
        yield account


def lock_account(pk: UUID) -> Account:
    for account in _locked_accounts(pk):
        return account
    raise NotFound("notebook")


@prepared
def _locked_accounts(pk: UUID) -> QuerySet[Account]:
    accounts = Account.objects.select_for_update(of=["self"], no_key=True)
    return accounts.select_related("owner").filter(pk=pk)


@prepared
def _notebook_ids(pk: UUID) -> "QuerySet[Notebook, UUID]":
    return Notebook.objects.filter(pk=pk).values_list("pk", flat=True)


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
