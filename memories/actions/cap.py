"""Keeps an account within its cap. The account must be locked."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log, log_each
from memories.actions.erase import erase, in_batches
from memories.errors import Conflict
from memories.models import Account, Memory, Notebook, Reason, State, Verb
from memories.prepared import prepared

# The archive and the review queue each hold this many times the cap.
LIST_FACTOR = 5
OLDEST_FIRST = {State.ARCHIVED: ("archived_at", "last_used_at"), State.PENDING: ("created_at",)}


def eviction_order(account: Account) -> QuerySet[Memory]:
    # `pinned=False` is written as NOT pinned, which SQLite cannot look up in an index.
    unpinned = account.memories.filter(state=State.ACTIVE, pinned__in=[False])
    return unpinned.order_by("last_used_at", "created_at")


def excess(account: Account, state: State) -> int:
    room = account.owner.cap * (1 if state == State.ACTIVE else LIST_FACTOR)
    return max(0, sum(_count(account.pk, state.value)) - room)


@prepared
def _count(account_id: UUID, state: str) -> "QuerySet[Any, int]":
    counted = Memory.objects.filter(account=account_id, state=state).values("state")
    return counted.annotate(count=Count("*")).values_list("count", flat=True)


def make_room(actor: Actor, account: Account, *, keep: Memory) -> list[UUID]:
    """Evict the least recently used, now that `keep` has become active, and return their ids."""
    if not (over := excess(account, State.ACTIVE)):
        return []
    evicted = archive(actor, eviction_order(account).exclude(pk=keep.pk)[:over], Reason.EVICTED)
    if len(evicted) < over:
        raise Conflict(
            f"The cap of {account.owner.cap} memories is reached, and all of them are pinned. "
            "Unpin or forget one first.",
            code="all_pinned",
        )
    trim_list(actor, account, State.ARCHIVED)
    return evicted


def archive(actor: Actor, memories: QuerySet[Memory], reason: Reason) -> list[UUID]:
    chosen = list(memories.values_list("pk", "notebook_id"))
    by_notebook: dict[UUID, list[UUID]] = defaultdict(list)
    for pk, notebook_id in chosen:
        by_notebook[notebook_id].append(pk)
    verb = Verb.EVICTED if reason == Reason.EVICTED else Verb.ARCHIVED
    for notebook in Notebook.objects.filter(pk__in=by_notebook).select_related("agent"):
        revision, now = notebook.next_revision(), timezone.now()
        for batch in in_batches(by_notebook[notebook.pk]):
            Memory.objects.filter(pk__in=batch).update(
                state=State.ARCHIVED, reason=reason, archived_at=now, changed=revision
            )
            log_each(actor, verb, agent=notebook.agent, subjects=batch)
    return [pk for pk, _ in chosen]


def trim_list(actor: Actor, account: Account, state: State) -> int:
    """Erase the oldest of a full archive or review queue, and return how many."""
    if not (over := excess(account, state)):
        return 0
    oldest = account.memories.filter(state=state).order_by("pinned", *OLDEST_FIRST[state])
    erased = erase(oldest[:over])
    log(actor, Verb.ERASED, owner_id=account.owner_id, count=erased, code=f"too_many_{state}")
    return erased
