"""Keeps an account within its cap. The account must be locked."""

from collections import defaultdict
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log, log_each
from memories.actions.erase import erase, in_batches
from memories.errors import Conflict
from memories.models import Account, Memory, Notebook, Reason, State, Verb
from memories.models.memory import UNASKED_ORIGINS
from memories.prepared import prepared, prepared_update

# The review queue holds this many times the cap. The archive has no limit.
QUEUE_FACTOR = 5


def eviction_order(account: Account | UUID) -> QuerySet[Memory]:
    # `pinned=False` is written as NOT pinned, which SQLite cannot look up in an index.
    unpinned = Memory.objects.filter(account=account, state=State.ACTIVE, pinned__in=[False])
    return unpinned.order_by("last_used_at", "created_at")


def excess(account: Account, state: Literal[State.ACTIVE, State.PENDING]) -> int:
    room = account.owner.cap * (1 if state == State.ACTIVE else QUEUE_FACTOR)
    return max(0, sum(_count(account.pk, state)) - room)


def room_under_cap(account: Account) -> int:
    return max(0, account.owner.cap - sum(_count(account.pk, State.ACTIVE)))


def counted(account_id: UUID, state: State) -> "QuerySet[Any, int]":
    """It has no row for none."""
    rows = Memory.objects.filter(account=account_id, state=state).values("state")
    return rows.annotate(count=Count("*")).values_list("count", flat=True)


_count = prepared(counted)


def make_room(actor: Actor, account: Account, *, keep: Memory) -> list[UUID]:
    """Evict the least recently used, now that `keep` has become active, and return their ids."""
    if not (over := excess(account, State.ACTIVE)):
        return []
    if over == 1:  # As on every save to a full account.
        evicted = _archive(actor, _least_used(account.pk, keep.pk), Reason.EVICTED, keep.notebook)
    else:
        evicted = archive(actor, eviction_order(account).exclude(pk=keep.pk)[:over], Reason.EVICTED)
    if len(evicted) < over:
        raise Conflict(
            f"The cap of {account.owner.cap} memories is reached, and all of them are pinned. "
            "Unpin or forget one first.",
            code="all_pinned",
        )
    return evicted


def archive(actor: Actor, memories: QuerySet[Memory], reason: Reason) -> list[UUID]:
    return _archive(actor, list(memories.values_list("pk", "notebook_id")), reason)


def _archive(
    actor: Actor, chosen: list[tuple[UUID, UUID]], reason: Reason, *at_hand: Notebook
) -> list[UUID]:
    by_notebook: dict[UUID, list[UUID]] = defaultdict(list)
    for pk, notebook_id in chosen:
        by_notebook[notebook_id].append(pk)
    verb, code = (Verb.EVICTED, "") if reason == Reason.EVICTED else (Verb.ARCHIVED, reason.value)
    notebooks = [notebook for notebook in at_hand if notebook.pk in by_notebook]
    if others := by_notebook.keys() - {notebook.pk for notebook in notebooks}:
        notebooks += Notebook.objects.filter(pk__in=others).select_related("agent")
    for notebook in notebooks:
        revision, now = notebook.next_revision(), timezone.now()
        for batch in in_batches(by_notebook[notebook.pk]):
            _shelve(list(batch), reason.value, now, revision)
            log_each(actor, verb, agent=notebook.agent, subjects=batch, code=code)
    return [pk for pk, _ in chosen]


@prepared
def _least_used(account_id: UUID, but: UUID) -> "QuerySet[Memory, tuple[UUID, UUID]]":
    return eviction_order(account_id).exclude(pk=but).values_list("pk", "notebook_id")[:1]


@prepared_update
def _shelve(
    ids: list[UUID], reason: str, now: datetime, revision: int
) -> tuple[QuerySet[Memory], dict[str, Any]]:
    changes = {"state": State.ARCHIVED, "reason": reason, "archived_at": now, "changed": revision}
    return Memory.objects.filter(pk__in=ids), changes


def make_room_for_review(actor: Actor, account: Account, *, keep: Memory) -> None:
    """Drop the oldest guess from a full review queue, now that `keep` has joined it.

    One goes for the one that came, so a lowered cap empties nothing. What a person wrote, edited,
    pinned or imported is no guess, and stays.
    """
    if not excess(account, State.PENDING):
        return
    guesses = account.memories.filter(
        state=State.PENDING, origin__in=UNASKED_ORIGINS, confirmed=False, pinned=False
    )
    if erase(guesses.exclude(pk=keep.pk).order_by("created_at")[:1]):
        log(actor, Verb.ERASED, owner_id=account.owner_id, code="too_many_pending")
