"""Deletes the rows of erased channels, notebooks and owners, which destroying.py has marked.

The marks are the queue, so whatever a crash leaves is found again.
"""

import time
from datetime import datetime
from typing import Any, cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from memories.actions.erasure.batches import Batches, batches_of, release_in_batches
from memories.actions.erasure.scrubbing import want_scrub
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_accounts
from memories.models import Account, Channel, Notebook, Owner
from memories.signals import purging

# SQLite has no queue for its lock: a waiting writer tries again after up to 100 ms, and gets in
# only if the lock is free at that moment. So it is left free for as long as it was held.
LONGEST_PAUSE = 0.15


@rerun_on_collision
def purge() -> int:
    """Finish every erasure, and return how many rows that took."""
    rows, began = 0, time.monotonic()
    for size in purge_in_batches():
        rows += size
        time.sleep(min(time.monotonic() - began, LONGEST_PAUSE))
        began = time.monotonic()
    return rows


def purge_in_batches(erased_at: datetime | None = None) -> Batches:
    """Of the erasure made at that moment, or of all. A mark in the future is staging.py's."""
    marked = Q(erased_at=erased_at) if erased_at else Q(erased_at__lte=timezone.now())
    # Channels come first, or their messages would be detached from a notebook only to be deleted.
    for rows in (Channel.with_erased, Notebook.with_erased, Owner.objects):
        for batch, _ in batches_of(rows.filter(marked)):
            for row in batch:
                yield from _purge(row)


def _purge(row: Any) -> Batches:
    for _, batches in purging.send(type(row), row=row):
        yield from cast(Batches, batches)
    itself = type(row)._base_manager.filter(pk=row.pk)
    yield from release_in_batches(itself)
    with transaction.atomic():
        account = (
            Account.objects.none()
            if isinstance(row, Owner)
            else Account.objects.filter(pk=row.account_id)
        )
        lock_accounts(account)
        itself.delete()
        account.exclude(user_id="").filter(notebooks=None, channels=None).delete()
        want_scrub()
    yield 1
