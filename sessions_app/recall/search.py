"""Searches the history of an agent's channels. A message is as good as its best passage."""

from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from memories.access import Reach
from memories.embedding.vectors import embed_query
from memories.models import Channel
from sessions_app.models import Message
from sessions_app.recall.cache import indexes
from sessions_app.recall.cut_passages import Span
from sessions_app.recall.history import History
from sessions_app.recall.ranking import rank


@dataclass(frozen=True)
class FoundMessage:
    message: Message
    score: float
    span: Span


def search_messages(
    reach: Reach, query: str, *, limit: int, channel: Channel | None = None
) -> list[FoundMessage]:
    allowed: set[UUID] | None = None
    if channel or reach.narrow:
        channels = reach.channels().filter(pk=channel.pk) if channel else reach.channels()
        if not (allowed := set(channels.values_list("pk", flat=True))):
            return []
    here = channel or reach.channel
    history = History(reach.notebook, here, everywhere=not here or allowed != {here.pk})
    asked = embed_query(query)
    with indexes.current(history, model=asked.model) as index:
        visible = index.visible(lambda source: allowed is None or source.channel in allowed)
        today = timezone.now().date()
        hits = rank(
            index, visible, query, asked.vector, limit=limit, today=today, one_a_message=True
        )[:limit]
        places = list(index.places([hit.row for hit in hits]))
    messages = history.messages([pk for pk, _ in places])
    return [
        FoundMessage(messages[pk], hit.score, span)
        for hit, (pk, span) in zip(hits, places, strict=True)
        if pk in messages
    ]
