"""The memories that a question came close to, and why its context lacks them."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from buzzsite.pages.knowledge import rows
from memories.access import Reach
from memories.embedding.vectors import embed_query
from memories.models import Memory, State
from memories.recall.cache import indexes
from memories.recall.search import ShelvedCorpus, rank

SEARCHED = 30
MOST_BARRED, MOST_WEAK = 5, 3
WEAK = "Not close enough"


def near_misses(
    reach: Reach, question: str, *, shown: Collection[UUID]
) -> list[tuple[Memory, str]]:
    """First those that match but are out of this turn's recall, and then the next closest."""
    notebook, query = reach.notebook, embed_query(question)
    hits = rank(notebook, query, limit=SEARCHED)
    hits += indexes.search(ShelvedCorpus(notebook), query, limit=MOST_BARRED, groups=None)
    relevant = {hit.id for hit in hits if hit.relevant}
    memories = rows.load(notebook.agent.owner, (hit.id for hit in hits if hit.id not in shown))
    reasons = [(memory, _obstacle(memory, reach)) for memory in memories]
    barred = [(m, why or "Others came first") for m, why in reasons if m.pk in relevant]
    weak = [(m, WEAK) for m, why in reasons if m.pk not in relevant and not why]
    return barred[:MOST_BARRED] + weak[:MOST_WEAK]


def _obstacle(memory: Memory, reach: Reach) -> str:
    if memory.state != State.ACTIVE:
        return "Waiting for review" if memory.state == State.PENDING else "Archived"
    if memory.expires_at and memory.expires_at <= timezone.now():
        return "Expired"
    if not reach.covers(memory):
        return "Kept for another channel" if memory.channel_id else "Private"
    return "" if reach.notebook.agent.enable_user_memories else "Memory is turned off"
