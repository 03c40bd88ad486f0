"""Takes an erased person's words, and an erased notebook's workings, out of channels that stay.

Words in such a channel are sealed with its key, so each message has to be redacted by itself.
Until the batches reach it, `Channel.blanking` makes it read as redacted.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Replace
from django.dispatch import receiver
from django.utils import timezone

from memories.actions.erase import in_batches
from memories.actions.erasure.batches import Batches, batches_of, delete_in_batches
from memories.actions.writes.locking import lock_channels
from memories.errors import Unreadable
from memories.models import Channel, Notebook, Owner
from memories.signals import erasing_channels, erasing_person, purging
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.actions.sessions import drop_summary
from sessions_app.actions.snapshots import destroy_snapshots
from sessions_app.guests import APART, GUEST
from sessions_app.models import Message, Participant, Role, Session
from sessions_app.models.said import is_being_erased


@receiver(erasing_person, sender=Notebook)
def blank_end_user(*, row: Notebook, **signal: Any) -> None:
    _blank(row.messages.filter(by_person=True), mark=row.pk)


@receiver(erasing_person, sender=Owner)
def blank_owner(*, row: Owner, **signal: Any) -> None:
    """What they said to their own agents, those agents' replies, and what they said as a guest."""
    for pk in row.agents.values_list("pk", flat=True):
        _blank(Message.objects.filter(agent=pk), mark=pk)
    guest = GUEST.format(row.username)
    # A namesake among a host's end users, who has an account, is somebody else.
    visits = Participant.objects.filter(speaker__startswith=guest, account=None)
    for visit in visits.filter(channel__erased_at=None):
        if visit.speaker.rstrip(APART) == guest:
            turns = Message.objects.filter(
                channel=visit.channel_id, turn_of=visit.speaker, by_person=False
            )
            _redact(turns.prefetch_related("channel"))
            visit.delete()


@receiver(erasing_channels)
def destroy_their_snapshots(*, ids: set[UUID], **signal: Any) -> None:
    """A notebook's snapshot is not sealed with the keys of the channels in it."""
    destroy_snapshots(ids)


@receiver(purging, sender=Channel)
def purge_channel(*, row: Channel, **signal: Any) -> Batches:
    # Before its sessions, from which each message would otherwise be detached first.
    return delete_in_batches(row.messages.all())


@receiver(purging, sender=Notebook)
def purge_notebook(*, row: Notebook, **signal: Any) -> Batches:
    # First, or redacting a message would try to reseal their evidence with the destroyed key.
    yield from delete_in_batches(row.memories.all())
    yield from _let_go("notebook", row.pk)
    if not row.user_id:  # The agent itself has retired.
        yield from delete_in_batches(Session.objects.filter(agent=row.agent_id))


@receiver(purging, sender=Owner)
def purge_owner(*, row: Owner, **signal: Any) -> Batches:
    for pk in list(row.agents.values_list("pk", flat=True)):
        yield from _let_go("agent", pk)


def _blank(messages: QuerySet[Message], *, mark: UUID) -> None:
    places = set(
        messages.filter(channel__erased_at=None).values_list("channel", "session").distinct()
    )
    channels = Channel.objects.filter(pk__in={channel for channel, _ in places})
    destroy_snapshots(lock_channels(channels))
    channels.update(
        blanking=Concat("blanking", Value(f"{mark.hex} "), output_field=TextField()),
        revision=F("revision") + 1,
    )
    sessions = Session.objects.filter(pk__in={session for _, session in places})
    for session in sessions.prefetch_related("channel"):
        drop_summary(session)
    sessions.update(summary_due_at=timezone.now())


def _let_go(holder: str, pk: UUID) -> Batches:
    """Detach the messages of a notebook or an agent, leaving only what the room may keep."""
    for batch, size in batches_of(Message.objects.filter(**{holder: pk})):
        with transaction.atomic():
            alive = lock_channels(Channel.objects.filter(pk__in=batch.values("channel")))
            batch.filter(Q(in_history=False) | ~Q(channel__in=alive)).only("pk").delete()
            staying = list(batch.prefetch_related("channel").defer("sealed_vector"))
            _redact(message for message in staying if is_being_erased(message))
            _drop_tool_calls(message for message in staying if not message.redacted)
            batch.update(**{holder: None})
        yield size
    Channel.objects.filter(blanking__gt="", blanking__contains=pk.hex).update(
        blanking=Replace("blanking", Value(f"{pk.hex} "), output_field=TextField())
    )


def _redact(messages: Iterable[Message]) -> None:
    theirs = list(messages)
    withhold(theirs, redact=True)
    for ids in in_batches([message.pk for message in theirs]):
        Message.objects.filter(pk__in=ids).update(speaker="", turn_of="")


def _drop_tool_calls(messages: Iterable[Message]) -> None:
    for message in messages:
        if message.role == Role.ASSISTANT:
            with suppress(Unreadable):  # A damaged message must not hold up the erasure.
                if not message.details:
                    continue
            message.details = {}
            message.save(update_fields=["sealed_details"])
