"""The transaction that every write to a notebook runs in.

Without the account's lock, concurrent writers on PostgreSQL pass the cap and save duplicates.
SQLite hides that, as it lets in one writer at a time. Lock the account before any channel.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from memories.access import Actor, check_notebook, find
from memories.errors import NotFound
from memories.models import Account, Memory, Notebook


@contextmanager
def writing(actor: Actor, notebook: Notebook) -> Iterator[Account]:
    check_notebook(actor, notebook)
    with transaction.atomic():
        account = lock_account(notebook.account_id)
        # It may have been erased while this waited for the lock.
        if not Notebook.objects.filter(pk=notebook.pk).exists():
            raise NotFound("notebook")
        yield account


def lock_account(pk: UUID) -> Account:
    accounts = Account.objects.select_for_update(of=["self"], no_key=True).select_related("owner")
    return find(accounts, pk, what="notebook")


def current(memory: Memory) -> Memory:
    """Read it again under the lock, since it may have been changed or forgotten meanwhile."""
    return find(memory.notebook.memories.all(), memory.pk, what="memory")
