"""Keeps what was forgotten or erased from coming back out of a conversation.

A withheld message stays in the channel's history, where its members saw it, but no context,
summary or search shows it to an agent again. A redacted one is blanked for everybody.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from memories.access import Actor, check_owner
from memories.actions.activity import log
from memories.actions.erase import in_batches
from memories.actions.locking import lock_channels
from memories.errors import Unreadable
from memories.models import Channel, Notebook, Source, Verb
from memories.models.memory import folded
from memories.recall.terms import terms
from memories.signals import forgetting
from memories.tasks import queue_on_commit
from sessions_app import tasks
from sessions_app.actions.sessions import drop_summary
from sessions_app.models import Message, Role, Session, TracedMemory, Why

# Its sources are found however old. Other mentions mean reading messages, under the lock.
MOST_SCANNED = 2000
# A message is read before its channel is locked, so its other fields may be out of date.
REDACTED_FIELDS = (
    *("sealed_content", "sealed_details", "sealed_vector", "vector_model"),
    *("redacted", "learning"),
)


class Mentions:
    """Tells whether some text repeats one of the forgotten ones."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._exact = {folded(text) for text in texts}
        self._terms = [words for text in self._exact if (words := set(terms(text)))]

    def retold_in(self, text: str) -> bool:
        words = set(terms(text))
        return folded(text) in self._exact or any(known <= words for known in self._terms)

    def shares_terms(self, text: str, *, beyond: str) -> bool:
        new = set(terms(text)) - set(terms(beyond))
        return any(known & new for known in self._terms)

    def quoted_in(self, text: str) -> bool:
        text = folded(text)
        return any(known in text for known in self._exact)


@receiver(forgetting)
def drop_forgotten(
    *,
    actor: Actor,
    notebook: Notebook,
    memory_ids: Sequence[UUID],
    source_ids: set[UUID],
    texts: set[str],
    redact: bool,
    **signal: Any,
) -> None:
    mentions = Mentions(texts)
    messages = notebook.messages.prefetch_related("channel").defer("sealed_vector")
    sources = {m for ids in in_batches(list(source_ids)) for m in messages.filter(pk__in=ids)}
    recall_results = set(messages.filter(recalled__in=memory_ids))
    recent = messages.filter(Q(by_person=True) | ~Q(role=Role.USER), redacted=False)
    retellings = {
        message
        for message in recent.order_by("-received_at")[:MOST_SCANNED]
        if mentions.retold_in(_words_of(message))
    }
    # The reply to a source nearly always repeats it, in words that cannot be foreseen.
    replies = {
        reply
        for source in sources
        if source.role == Role.USER
        for reply in messages.filter(session=source.session_id, run=source.run)
    }

    retellings |= _answers_drawn_from(messages, memory_ids, mentions)

    quotes = {m for m in retellings - sources if mentions.quoted_in(_words_of(m))}
    blank = recall_results | {message for message in quotes if not message.in_history}
    if redact:
        blank |= sources | quotes | (replies & retellings)
        log(actor, Verb.REDACTED, agent=notebook.agent, count=len(blank))
    hidden = (sources | replies | retellings) - blank
    _lock_channels_of(blank | hidden)  # All at once, since two turns could break the order.
    withhold(blank, redact=True)
    withhold(hidden)
    _drop_from_notes(notebook, mentions, source_ids)


def redact_message(*, actor: Actor, message: Message) -> None:
    """Blank one message, for the owner of its channel."""
    owner_id = message.channel.account.owner_id
    check_owner(actor, owner_id, what="message")
    with transaction.atomic():
        withhold([message], redact=True)
        log(actor, Verb.REDACTED, owner_id=owner_id, subject=message.pk)


def withhold(messages: Iterable[Message], *, redact: bool = False) -> None:
    """Call it inside a transaction."""
    ordered = sorted(messages, key=lambda message: message.channel_id)
    alive = _lock_channels_of(ordered)
    for channel, group in groupby(ordered, key=lambda message: message.channel):
        if channel.pk not in alive:
            continue
        revision, rows = channel.next_revision(), list(group)
        for message in rows:
            message.withheld, message.changed = True, revision
            if redact:
                message.redact()
                message.save(update_fields=REDACTED_FIELDS)
        for batch in in_batches([message.pk for message in rows]):
            Message.objects.filter(pk__in=batch).update(withheld=True, changed=revision)
            if redact:
                _drop_evidence(Source.objects.filter(message_id__in=batch))
        summarised = {message.session_id for message in rows if message.in_history}
        _rebuild_summaries(channel.sessions.filter(pk__in=summarised))


def _answers_drawn_from(
    messages: QuerySet[Message], memory_ids: Sequence[UUID], mentions: Mentions
) -> set[Message]:
    """Replies such as "It's 4417", which tell of a memory that they were given in a word or two."""
    looked_up = TracedMemory.objects.filter(memory__in=memory_ids, included=True).filter(
        Q(score__isnull=False) | Q(why=Why.RECALLED)
    )
    replies = messages.filter(trace__in=looked_up.values("trace"))
    return {
        reply
        for reply in replies.prefetch_related("trace__turn__channel")[:MOST_SCANNED]
        if reply.trace
        and reply.trace.turn
        and mentions.shares_terms(_words_of(reply), beyond=_words_of(reply.trace.turn))
    }


def _lock_channels_of(messages: Iterable[Message]) -> set[UUID]:
    return lock_channels(Channel.objects.filter(pk__in={m.channel_id for m in messages}))


def _rebuild_summaries(sessions: QuerySet[Session]) -> None:
    for session in sessions:
        drop_summary(session)
        Session.objects.filter(pk=session.pk).update(summary_due_at=timezone.now())
        queue_on_commit(tasks.summarise_session, session.pk)


def _drop_from_notes(notebook: Notebook, mentions: Mentions, source_ids: set[UUID]) -> None:
    for note in notebook.task_notes.all():
        kept = [line for line in note.text.split("\n") if not mentions.retold_in(line)]
        note.text = "\n".join(kept)
        note.save(update_fields=["sealed_text"])
    # Another memory from the same message may quote this one in its evidence.
    for ids in in_batches(list(source_ids)):
        cited = Source.objects.filter(memory__notebook=notebook, message_id__in=ids)
        with suppress(Unreadable):
            _drop_evidence(source for source in cited if mentions.retold_in(source.evidence))


def _drop_evidence(sources: Iterable[Source]) -> None:
    for source in sources:
        source.evidence = ""
        source.save(update_fields=["sealed_evidence"])


def _words_of(message: Message) -> str:
    """With the arguments of its tool calls. A damaged message must not block forgetting."""
    try:
        calls = message.details.get("tool_calls")
        return f"{message.content} {calls}" if calls else message.content
    except Unreadable:
        return ""
