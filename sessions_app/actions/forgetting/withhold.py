"""Takes messages out of what agents are shown.

A withheld message stays in the channel's history, where its members saw it, but no context,
summary or search shows it to an agent again. A redacted one is blanked for everybody.
"""

from collections.abc import Iterable
from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Actor, check_owner
from memories.actions.activity import log
from memories.actions.erase import in_batches
from memories.actions.writes.locking import lock_channels
from memories.actions.writes.queueing import queue_on_commit
from memories.models import Channel, Source, Verb
from sessions_app.actions.sessions import drop_summary
from sessions_app.actions.snapshots import destroy_snapshots
from sessions_app.models import Message, Session

# A message is read before its channel is locked, so its other fields may be out of date.
REDACTED_FIELDS = (
    *("sealed_content", "sealed_details", "sealed_vector", "vector_model"),
    *("redacted", "learning"),
)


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
    if indexed := [message for message in ordered if message.in_history]:
        earliest = min(message.received_at for message in indexed)
        destroy_snapshots({message.channel_id for message in indexed}, since=earliest)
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
                drop_evidence(Source.objects.filter(message_id__in=batch))
        if channel.sealed_title and any(message.run == 1 for message in rows):
            # A title is made from the first exchange.
            Channel.objects.filter(pk=channel.pk).update(sealed_title=b"")
        summarised = {message.session_id for message in rows if message.in_history}
        rebuild_summaries(channel.sessions.filter(pk__in=summarised))


def _lock_channels_of(messages: Iterable[Message]) -> set[UUID]:
    return lock_channels(Channel.objects.filter(pk__in={m.channel_id for m in messages}))


def rebuild_summaries(sessions: QuerySet[Session]) -> None:
    for session in sessions:
        drop_summary(session)
        Session.objects.filter(pk=session.pk).update(summary_due_at=timezone.now())
        queue_on_commit("sessions_app.tasks.summarise_session", session.pk)


def drop_evidence(sources: Iterable[Source]) -> None:
    for source in sources:
        source.evidence = ""
        Source.objects.filter(pk=source.pk).update(sealed_evidence=source.sealed_evidence)
