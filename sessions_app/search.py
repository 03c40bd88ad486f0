"""Searches the history of an agent's channels, and embeds it for that."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from memories.access import Reach
from memories.errors import Refusal
from memories.models import Channel
from memories.recall.cache import Corpus, indexes
from memories.recall.embedder import current_embedder
from memories.recall.index import Entry
from memories.recall.vectors import embed, embed_query, without_vector
from sessions_app.learning.queue import searchable
from sessions_app.models import Message

logger = logging.getLogger(__name__)

BATCH = 64


@dataclass(frozen=True)
class FoundMessage:
    message: Message
    score: float


def search_messages(
    reach: Reach, query: str, *, limit: int, channel: Channel | None = None
) -> list[FoundMessage]:
    channels = reach.channels().filter(pk=channel.pk) if channel else reach.channels()
    asked = embed_query(query)
    hits = [
        (hit, each)
        for each in channels.filter(revision__gt=0)
        for hit in indexes.search(ChannelCorpus(each), asked, limit=limit)
    ]
    hits = sorted(hits, key=lambda pair: -pair[0].score)[:limit]
    rows = searchable().defer("sealed_vector").in_bulk([hit.id for hit, _ in hits])
    found = []
    for hit, each in hits:
        if message := rows.get(hit.id):
            message.channel = each
            found.append(FoundMessage(message, hit.score))
    return found


class ChannelCorpus(Corpus):
    conversation = True

    def __init__(self, channel: Channel) -> None:
        """The channel must have just been read, since its revision is taken as current."""
        self.id = channel.pk
        self.channel = channel

    def revisions(self) -> tuple[int, int]:
        return self.channel.revision, 0  # History is withheld or redacted, and never deleted.

    def ids(self) -> set[UUID]:
        return set(searchable().filter(channel=self.channel).values_list("pk", flat=True))

    def read(self, changed: Q | None, *, model: str) -> Iterator[Entry | UUID]:
        rows = self.channel.messages.filter(changed or Q(), in_history=True).values_list(
            *("pk", "withheld", "role", "speaker", "thread", "position", "created_at"),
            *("vector_model", "sealed_content", "sealed_vector"),
            named=True,
        )
        for row in rows.iterator():
            if row.withheld:
                yield row.pk
                continue
            key = self.channel.data_key
            content = Message.content.open(key, row.pk, row.sealed_content)
            embedded = model and row.vector_model == model
            yield Entry(
                id=row.pk,
                text=f"{row.speaker or row.role}: {content}",
                when=row.created_at,
                vector=Message.vector.open(key, row.pk, row.sealed_vector) if embedded else None,
                thread=row.thread,
                position=row.position,
            )


def embed_batch(*, skip: set[UUID]) -> bool:
    """Return whether there was work. Failures join `skip`, so they cannot block the rest."""
    if current_embedder() is None:
        return False
    waiting = without_vector(searchable().exclude(pk__in=skip)).prefetch_related("channel")
    batch = sorted(waiting[:BATCH], key=lambda message: message.channel_id)
    for channel, messages in groupby(batch, key=lambda message: message.channel):
        embedded = []
        for message in messages:
            try:
                [embedding] = embed([f"{message.author}: {message.content}"])
            except Refusal:
                logger.exception("Message %s cannot be read.", message.pk)
                embedding = None
            if embedding:
                message.vector, message.vector_model = embedding.vector, embedding.model
                embedded.append(message)
            else:
                skip.add(message.pk)
        with suppress(Channel.DoesNotExist), transaction.atomic():
            revision = channel.next_revision()
            for message in embedded:
                searchable().filter(pk=message.pk).update(
                    sealed_vector=message.sealed_vector,
                    vector_model=message.vector_model,
                    changed=revision,
                )
    return bool(batch)
