"""Finds what a person who has been away for months would still expect the agent to know.

These memories were archived for their age alone. They are only read here: those that a context
gives are restored when it is recorded.
"""

from uuid import UUID

from django.db.models import QuerySet

from memories.access import Breadth, Reach, in_scope
from memories.embedding.vectors import Query
from memories.models import Memory, Reason, State
from memories.models.memory import STANDING_KINDS
from memories.recall.cache import indexes
from memories.recall.search import Found, ShelvedCorpus
from memories.text.terms import terms
from sessions_app.context.scene import Scene

MOST_STANDING = 100
# The shelf also holds what was evicted or awaits review, which is passed over.
SEARCHED = 32
# Between unrelated texts, a cosine is seldom above 0.25.
CLEARLY = 0.33


def room_to_restore(reach: Reach, scene: Scene) -> int:
    """Nobody else's turn changes the notebook."""
    if not (reach.by_person and scene.has_archive):
        return 0
    return max(0, reach.notebook.agent.owner.cap - (scene.active or 0))


def search_aged(reach: Reach, query: Query, *, limit: int) -> list[Found]:
    shelf = ShelvedCorpus(reach.notebook, reach.revision)
    hits = indexes.search(shelf, query, limit=max(limit, SEARCHED), groups=reach.groups())
    rows = _found([hit.id for hit in hits], reach.channel_id, reach.breadth) if hits else []
    memories = {memory.pk: memory for memory in reach.notebook.claim(rows) if not memory.expired}
    return [
        Found(memory, hit.score, hit.relevant and _is_clear(memory, query))
        for hit in hits
        if (memory := memories.get(hit.id))
    ][:limit]


def standing_aged(reach: Reach) -> list[Memory]:
    return reach.notebook.claim(_standing(reach.notebook.pk, reach.channel_id, reach.breadth))


def _is_clear(memory: Memory, query: Query) -> bool:
    if set(terms(memory.text)).intersection(terms(query.text)):
        return True
    if query.vector is None or memory.vector_model != query.model:
        return False
    return float(memory.vector @ query.vector) >= CLEARLY


def _aged(channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    seen = Memory.objects.filter(in_scope(channel_id, breadth))
    return seen.filter(state=State.ARCHIVED, reason=Reason.STALE)


def _found(ids: list[UUID], channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    return _aged(channel_id, breadth).filter(pk__in=ids)


def _standing(notebook_id: UUID, channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    standing = _aged(channel_id, breadth).filter(notebook=notebook_id, kind__in=STANDING_KINDS)
    return standing.order_by("-updated_at")[:MOST_STANDING]
