"""Does one thing to many memories, which may lie in several notebooks: to all, or to none."""

from typing import NamedTuple, Unpack
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber

from memories.access import Actor, memories_of
from memories.actions.accounts import mark_archive_seen
from memories.actions.activity import log
from memories.actions.attributes import Attributes, differing
from memories.actions.erase import erase
from memories.actions.forget import forget_many
from memories.actions.outdating import clear_outdated, confirm_outdated
from memories.actions.restore import confirm, restore
from memories.actions.revise import revise
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_accounts, one_write, writing
from memories.models import Account, Memory, Notebook, Origin, Owner, Reason, State, Verb

MEANT = (Reason.OUTDATED, Reason.EXPIRED, Reason.WITHDRAWN)


class Restored(NamedTuple):
    active: int
    # Others, which went to the archive to make room.
    evicted: int
    no_room: int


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
    unconfirmed = _locked(memories.filter(confirmed=False))
    return len([confirm(actor=actor, memory=memory) for memory in unconfirmed])


@rerun_on_collision
@transaction.atomic
def restore_all(*, actor: Actor, memories: QuerySet[Memory]) -> Restored:
    """It approves those that await review. At a full cap, a later one may evict an earlier."""
    restored, evicted = list[UUID](), set[UUID]()
    for memory in _locked(memories.exclude(state=State.ACTIVE)):
        memory, made_room = restore(actor=actor, memory=memory)
        restored.append(memory.pk)
        evicted = evicted.union(made_room) - {memory.pk}
    no_room = sum(pk in evicted for pk in restored)
    return Restored(len(restored) - no_room, len(evicted.difference(restored)), no_room)


@rerun_on_collision
@transaction.atomic
def reject_all(*, actor: Actor, memories: QuerySet[Memory]) -> int:
    """Drop those that await review. Unlike forgetting, it hides no message from the agent."""
    waiting = _locked(memories.filter(state=State.PENDING))
    for memory in waiting:
        with writing(actor, memory.notebook):
            erase(Memory.objects.filter(pk=memory.pk))
            log(actor, Verb.TURNED_DOWN, agent=memory.notebook.agent, subject=memory.pk)
    return len(waiting)


@rerun_on_collision
@transaction.atomic
def settle_outdated(*, actor: Actor, memories: QuerySet[Memory], still_true: bool) -> int:
    """Clear the marks of those that are probably outdated, or archive them."""
    marked = _locked(memories.filter(state=State.ACTIVE, outdated_by__isnull=False))
    settle = clear_outdated if still_true else confirm_outdated
    return len([settle(actor=actor, memory=memory) for memory in marked])


@rerun_on_collision
@transaction.atomic
def restore_newly_archived(*, actor: Actor, owner: Owner) -> Restored:
    """The archive has no limit, so each account gets back no more than its cap can hold."""
    latest_first = Window(RowNumber(), partition_by="account", order_by="-last_used_at")
    fitting = newly_archived(owner).annotate(place=latest_first).filter(place__lte=owner.cap)
    offered = newly_archived(owner).count()
    outcome = restore_all(actor=actor, memories=Memory.objects.filter(pk__in=fitting.values("pk")))
    mark_archive_seen(actor=actor, owner=owner)
    return outcome._replace(no_room=offered - outcome.active)


def newly_archived(owner: Owner) -> QuerySet[Memory]:
    """Those that the cap or their age sent there, and not a decision or a date."""
    archive = memories_of(owner).filter(state=State.ARCHIVED).exclude(reason__in=MEANT)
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
