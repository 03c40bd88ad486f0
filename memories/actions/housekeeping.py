"""Archives what is expired or unused, and brings accounts within their caps. It erases no memory.

It takes one account at a time under its lock, so it is flat in memory and safe to run twice.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import SERVICE, Actor
from memories.actions.cap import archive, eviction_order, excess
from memories.actions.erase import BATCH
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_account
from memories.errors import NotFound
from memories.models import Account, Memory, Reason, Receipt, State, Tombstone
from memories.models.every_row import every_row

RECEIPT_LIFE = timedelta(days=1)
# Long after any message that waited when the memory was forgotten has been dealt with.
MARKS_LIFE = timedelta(days=30)


@dataclass
class Tidied:
    expired: int = 0
    archived: int = 0
    evicted: int = 0


def housekeep(
    *, actor: Actor = SERVICE, now: datetime | None = None, dry_run: bool = False
) -> Tidied:
    now = now or timezone.now()
    tidied = Tidied()
    for (pk,) in every_row(Account.objects):
        with suppress(NotFound):  # It was erased meanwhile.
            expired, archived, evicted = _tidy(actor, pk, now=now, dry_run=dry_run)
            tidied.expired += expired
            tidied.archived += archived
            tidied.evicted += evicted
    if not dry_run:
        _drop_expired()
    return tidied


def archive_expired() -> None:
    """They are out of recall already. This frees their places under the cap."""
    now = timezone.now()
    for pk in set(_expired(now).values_list("account", flat=True)):
        with suppress(NotFound):
            _expire(pk, now)


def unused_since(now: datetime | None = None) -> datetime:
    """A memory last used at or before this moment is old."""
    return (now or timezone.now()) - timedelta(days=settings.STALE_DAYS)


@rerun_on_collision
@transaction.atomic
def _tidy(actor: Actor, pk: UUID, *, now: datetime, dry_run: bool) -> tuple[int, int, int]:
    """How many of one account's memories had expired, were unused, and were evicted."""
    account = lock_account(pk)
    expired = len(archive(actor, _expired(now).filter(account=account), Reason.EXPIRED))
    archived = evicted = 0
    if account.owner.archive_stale:
        stale = eviction_order(account).filter(last_used_at__lte=unused_since(now))
        # An end user's turn could not bring one of these back.
        archived = len(archive(actor, stale.filter(for_end_users=False), Reason.STALE))
    if over := excess(account, State.ACTIVE):
        evicted = len(archive(actor, eviction_order(account)[:over], Reason.EVICTED))
    # A dry run does the real work and takes it back, so its report cannot differ.
    transaction.set_rollback(dry_run)
    return expired, archived, evicted


@rerun_on_collision
@transaction.atomic
def _expire(pk: UUID, now: datetime) -> None:
    archive(SERVICE, _expired(now).filter(account=lock_account(pk)), Reason.EXPIRED)


def _expired(now: datetime) -> QuerySet[Memory]:
    return Memory.objects.filter(state=State.ACTIVE, expires_at__lte=now)


def _drop_expired() -> None:
    now = timezone.now()
    receipts = Receipt.objects.filter(created_at__lt=now - RECEIPT_LIFE)
    while batch := list(receipts.values_list("pk", flat=True)[:BATCH]):
        Receipt.objects.filter(pk__in=batch).delete()
    marked = Tombstone.objects.filter(created_at__lt=now - MARKS_LIFE).exclude(sealed_marks=b"")
    marked.update(sealed_marks=b"")
