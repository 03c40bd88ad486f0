"""Records that memories were used, which keeps them from being evicted or archived."""

import logging
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Actor, Reach, check_notebook
from memories.actions.bookkeeping import record_soon
from memories.embedding.vectors import embed_query
from memories.models import Memory, State
from memories.prepared import prepared_update
from memories.recall.filtering import Filter
from memories.recall.published import Published
from memories.recall.search import UNFILTERED, Found, search

logger = logging.getLogger(__name__)


def recall(
    *, actor: Actor, reach: Reach, query: str, limit: int = 10, wanted: Filter = UNFILTERED
) -> list[Found]:
    """Search. What an agent finds is used, and what an owner finds is only looked at."""
    check_notebook(actor, reach.notebook)
    asked = embed_query(query)
    found = search(reach, asked, limit=limit, wanted=wanted)
    found += Published(reach).search(asked, limit=limit, wanted=wanted)
    found = sorted(found, key=lambda match: -match.score)[:limit]
    if actor.agent:
        mark_used([match.memory for match in found])
    return found


def mark_used(memories: Sequence[Memory]) -> None:
    now = timezone.now()
    active = [memory for memory in memories if memory.state == State.ACTIVE]
    if not active:
        return
    try:
        for account_id in {memory.account_id for memory in active}:
            ids = [memory.pk for memory in active if memory.account_id == account_id]
            record_soon(account_id, partial(_stamp, ids, now))
    except OperationalError:
        # A full disk is no reason to withhold the answer.
        logger.exception("The use of %d memories was not recorded.", len(active))
        return
    for memory in active:
        memory.last_used_at = now


@prepared_update
def _stamp(ids: list[UUID], now: datetime) -> tuple[QuerySet[Memory], dict[str, datetime]]:
    return Memory.objects.filter(pk__in=ids, last_used_at__lt=now), {"last_used_at": now}
