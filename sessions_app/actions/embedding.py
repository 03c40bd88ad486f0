"""Cuts messages into passages, and seals the passages' vectors with each message."""

import logging
from contextlib import suppress
from itertools import groupby
from uuid import UUID

import numpy as np
from django.db import transaction

from memories.actions.writes.collisions import rerun_on_collision
from memories.embedding.embedder import current_embedder
from memories.embedding.vectors import embed
from memories.errors import Refusal
from memories.models import Channel
from sessions_app.actions.snapshots import count_changes
from sessions_app.models import Message
from sessions_app.recall.backlog import searchable, unprepared
from sessions_app.recall.cut_passages import cut
from sessions_app.recall.history import CUTS
from sessions_app.recall.masking import holds_credential, text_before

logger = logging.getLogger(__name__)

BATCH = 64


def embed_batch(*, skip: set[UUID], session_id: UUID | None = None) -> bool:
    """Return whether there was work. Failures join `skip`, so they cannot block the rest."""
    embedding = current_embedder() is not None
    waiting = unprepared().exclude(pk__in=skip)
    if session_id:
        waiting = waiting.filter(session=session_id)
    batch = sorted(waiting.prefetch_related("channel")[:BATCH], key=lambda row: row.channel_id)
    for channel, group in groupby(batch, key=lambda message: message.channel):
        messages = list(group)
        done = [message for message in messages if _prepare(message, embedding=embedding)]
        skip |= {message.pk for message in messages} - {message.pk for message in done}
        _check_for_credentials(done)
        _store(channel, done)
        count_changes(done)
    return bool(batch)


def _prepare(message: Message, *, embedding: bool) -> bool:
    try:
        text = message.content
    except Refusal:
        logger.exception("Message %s cannot be read.", message.pk)
        return False
    if not embedding:
        return True
    # Where several people talk, who said a thing is part of what it means.
    among_others = message.speaker and (message.overheard or not message.by_person)
    lead = f"{message.speaker}: " if among_others else ""
    passages = [lead + span.of(text) for span in cut(text)] or [text]
    made = [vector for vector in embed(passages) if vector]
    if len(made) < len(passages):
        return False
    message.vector = np.concatenate([each.vector for each in made])
    message.vector_model = made[0].model + CUTS
    return True


def _check_for_credentials(messages: list[Message]) -> None:
    before = text_before(messages)
    for message in messages:
        message.holds_credential = holds_credential(
            message.content, before=before.get(message.pk, "")
        )


@rerun_on_collision
def _store(channel: Channel, messages: list[Message]) -> None:
    with suppress(Channel.DoesNotExist), transaction.atomic():
        revision = channel.next_revision()
        for message in messages:
            searchable().filter(pk=message.pk).update(
                sealed_vector=message.sealed_vector,
                vector_model=message.vector_model,
                holds_credential=message.holds_credential,
                changed=revision,
            )
