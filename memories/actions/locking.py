"""The transaction that every write to a notebook runs in.

Without the account's lock, concurrent writers on PostgreSQL pass the cap and save duplicates.
SQLite hides that, as it lets in one writer at a time.

Locks are taken in one order: the agent, end users' accounts, owners' accounts, channels by id,
and then the rows in them. For what that order cannot prevent, see collisions.py.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.access import Actor, check_notebook, find
from memories.errors import NotFound
from memories.models import Account, Channel, Memory, Notebook
from memories.prepared import prepared


@contextmanager
def writing(actor: Actor, notebook: Notebook) -> Iterator[Account]:
    check_notebook(actor, notebook)
    with transaction.atomic():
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
