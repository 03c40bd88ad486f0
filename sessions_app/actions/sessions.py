"""Finds the session that a channel and thread belong to, and resets it."""

import uuid

from django.db import transaction
from django.db.models import F, Max

from memories.access import Actor, check_channel, check_notebook, find
from memories.actions.activity import log
from memories.actions.collisions import rerun_on_collision
from memories.limits import THREAD_CHARS, check_name
from memories.models import Channel, Notebook, Verb
from sessions_app.access import check_session
from sessions_app.models import Participant, Session


@rerun_on_collision
def open_session(
    *, actor: Actor, notebook: Notebook, channel: Channel, thread: str = ""
) -> tuple[Session, bool]:
    """Returns whether it is new, too."""
    check_notebook(actor, notebook)
    check_channel(notebook, channel)
    check_name(thread, field="thread", limit=THREAD_CHARS, blank=True)
    agent = notebook.agent
    by_thread = agent.thread_scoped_sessions and not channel.is_dm
    thread = (thread or uuid.uuid4().hex) if by_thread else ""
    sessions = channel.sessions.filter(agent=agent, thread=thread)
    if not channel.shared and (session := sessions.first()):
        return session, False
    with transaction.atomic():
        lock_channel(channel)
        if channel.shared and notebook.user_id:
            take_part(channel, notebook.person, notebook)
        if session := sessions.first():
            return session, False
        session = Session(agent=agent, channel=channel, thread=thread)
        session.summary = ""
        session.save()
        return session, True


@rerun_on_collision
@transaction.atomic
def reset_session(*, actor: Actor, notebook: Notebook, session: Session) -> None:
    """Start a new chat. Memory and the channel's history stay."""
    check_session(actor, notebook, session)
    lock_channel(session.channel)
    session.starts_after = last_position(session.channel)
    Session.objects.filter(pk=session.pk).update(starts_after=session.starts_after)
    drop_summary(session)
    session.task_notes.all().delete()
    log(actor, Verb.RESET_SESSION, agent=notebook.agent, subject=session.pk)


def drop_summary(session: Session) -> None:
    session.summary = ""
    Session.objects.filter(pk=session.pk).update(
        sealed_summary=session.sealed_summary,
        summary_through=0,
        summary_epoch=F("summary_epoch") + 1,
    )


def take_part(channel: Channel, speaker: str, notebook: Notebook | None) -> None:
    """Note a speaker, with the notebook whose person they are. The channel must be locked."""
    account_id = notebook.account_id if notebook else None
    participant, _ = Participant.objects.get_or_create(
        channel=channel, speaker=speaker, defaults={"account_id": account_id}
    )
    if account_id and participant.account_id is None:
        participant.account_id = account_id
        participant.save(update_fields=["account"])


def lock_channel(channel: Channel) -> None:
    locked = Channel.objects.select_for_update(no_key=True).only("pk")
    find(locked, channel.pk, what="channel", field="channel")


def last_position(channel: Channel) -> int:
    return channel.messages.aggregate(last=Max("position"))["last"] or 0
