"""Finds the session that a channel and thread belong to, and resets it."""

import uuid
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from memories.access import Actor, check_channel, check_notebook
from memories.actions.activity import log
from memories.actions.writes.collisions import rerun_on_collision
from memories.errors import NotFound
from memories.limits import THREAD_CHARS, check_name
from memories.models import Channel, Notebook, Verb
from sessions_app.access import check_session
from sessions_app.models import Message, Participant, Session


@rerun_on_collision
def open_session(
    *, actor: Actor, notebook: Notebook, channel: Channel, thread: str = "", is_chat: bool = False
) -> tuple[Session, bool]:
    """Returns whether it is new, too. A DM is one session, but for the chats that /v1 starts."""
    check_notebook(actor, notebook)
    check_channel(notebook, channel)
    return session_in(notebook, channel, thread, is_chat=is_chat)


def session_in(
    notebook: Notebook, channel: Channel, thread: str, *, is_chat: bool
) -> tuple[Session, bool]:
    """The same, in a channel that the caller has just found among the agent's."""
    check_name(thread, field="thread", limit=THREAD_CHARS, blank=True)
    agent = notebook.agent
    if channel.is_dm and thread and (chat := _existing(channel, agent.pk, thread)):
        return chat, False
    by_thread = is_chat if channel.is_dm else agent.thread_scoped_sessions
    thread = (thread or uuid.uuid4().hex) if by_thread else ""
    is_new_chat = channel.is_dm and is_chat
    if not (channel.shared or is_new_chat) and (session := _existing(channel, agent.pk, thread)):
        return session, False
    with transaction.atomic(savepoint=False):
        lock_channel(channel)
        if channel.shared and notebook.user_id:
            take_part(channel, notebook.person, notebook)
        if session := _existing(channel, agent.pk, thread):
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
    if any(known or not account_id for known in _accounts_of(channel.pk, speaker)):
        return
    participant, _ = Participant.objects.get_or_create(
        channel=channel, speaker=speaker, defaults={"account_id": account_id}
    )
    if account_id and participant.account_id is None:
        participant.account_id = account_id
        participant.save(update_fields=["account"])


def lock_channel(channel: Channel) -> None:
    if not _locked(channel.pk):
        raise NotFound("channel", field="channel")


def last_position(channel: Channel) -> int:
    return max(_last_positions(channel.pk), default=0)


def _existing(channel: Channel, agent_id: UUID, thread: str) -> Session | None:
    for session in _sessions(channel.pk, agent_id, thread):
        session.channel = channel
        return session
    return None


def _sessions(channel_id: UUID, agent_id: UUID, thread: str) -> QuerySet[Session]:
    return Session.objects.filter(channel=channel_id, agent=agent_id, thread=thread)


def _accounts_of(channel_id: UUID, speaker: str) -> "QuerySet[Participant, UUID | None]":
    rows = Participant.objects.filter(channel=channel_id, speaker=speaker)
    return rows.values_list("account", flat=True)


def _locked(pk: UUID) -> "QuerySet[Channel, UUID]":
    return Channel.objects.select_for_update(no_key=True).filter(pk=pk).values_list("pk", flat=True)


def _last_positions(channel_id: UUID) -> "QuerySet[Message, int]":
    latest = Message.objects.filter(channel=channel_id).order_by("-position")
    return latest.values_list("position", flat=True)[:1]
