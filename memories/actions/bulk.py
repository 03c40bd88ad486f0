"""Does one thing to many memories, which may lie in several notebooks: to all, or to none."""

from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber

from memories.access import Actor, memories_of
from memories.actions.accounts import mark_archive_seen
from memories.actions.attributes import Attributes, differing
from memories.actions.collisions import rerun_on_collision
from memories.actions.forget import forget_many
from memories.actions.locking import lock_accounts, one_write
from memories.actions.restore import confirm, restore
from memories.actions.revise import revise
from memories.models import Account, Memory, Notebook, Origin, Owner, State


@rerun_on_collision
@transaction.atomic
def revise_all(
    *, actor: Actor, memories: QuerySet[Memory], **attributes: Unpack[Attributes]
) -> int:
    """Return how many changed. The others are left alone, since an edit would count as use."""
    changing = [memory for memory in _locked(memories) if differing(memory, attributes)]
    for memory in changing:
        revise(actor=actor, memory=memory, origin=Origin.OWNER, **attributes)
    return len(changing)


@rerun_on_collision
@transaction.atomic
def confirm_all(*, actor: Actor, memories: QuerySet[Memory]) -> int:
    return len([confirm(actor=actor, memory=memory) for memory in _locked(memories)])


@rerun_on_collision
@transaction.atomic
def restore_all(*, actor: Actor, memories: QuerySet[Memory]) -> tuple[int, int]:
    """Return how many were restored or approved, and how many were evicted to make room."""
    waiting = _locked(memories.exclude(state=State.ACTIVE))
    return len(waiting), sum(len(restore(actor=actor, memory=memory)[1]) for memory in waiting)


@rerun_on_collision
@transaction.atomic
def restore_newly_archived(*, actor: Actor, owner: Owner) -> tuple[int, int]:
    """The archive has no limit, so each account gets back no more than its cap can hold."""
    latest_first = Window(RowNumber(), partition_by="account", order_by="-last_used_at")
    fitting = newly_archived(owner).annotate(place=latest_first).filter(place__lte=owner.cap)
    outcome = restore_all(actor=actor, memories=Memory.objects.filter(pk__in=fitting.values("pk")))
    mark_archive_seen(actor=actor, owner=owner)
    return outcome


def newly_archived(owner: Owner) -> QuerySet[Memory]:
    archive = memories_of(owner).filter(state=State.ARCHIVED)
    seen = owner.archive_seen_at
    return archive.filter(archived_at__gt=seen) if seen else archive


@rerun_on_collision
@one_write()
def forget_all(*, actor: Actor, memories: QuerySet[Memory], redact: bool = False) -> int:
    _lock_accounts(memories)
    notebooks = Notebook.objects.filter(pk__in=memories.values("notebook"))
    return sum(
        forget_many(actor=actor, notebook=notebook, memories=memories, redact=redact)
        for notebook in notebooks.select_related("agent", "account")
    )


def _locked(memories: QuerySet[Memory]) -> list[Memory]:
    """Least recently used first, so that the last to be evicted again is the most valued."""
    _lock_accounts(memories)
    related = memories.prefetch_related("notebook__agent", "notebook__account")
    return list(related.order_by("last_used_at"))


def _lock_accounts(memories: QuerySet[Memory]) -> None:
    lock_accounts(Account.objects.filter(pk__in=memories.values("account")))
