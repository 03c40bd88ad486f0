"""Whose turn it is, and so how much of a notebook it may reach.

This is what keeps a teammate from an owner's private memory. It works by filtering, and never by
asking a model to keep a secret.
"""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.access import (
    Actor,
    Breadth,
    Reach,
    as_id,
    channels_known,
    channels_of,
    check_channel,
    check_notebook,
    find,
    standpoint,
)
from memories.errors import NotFound
from memories.models import Channel, Notebook
from memories.prepared import prepared
from sessions_app.models import Message, Participant, Role, Session, Trace

MOST_SIBLINGS = 20


def sessions_of(notebook: Notebook) -> QuerySet[Session]:
    sessions = notebook.agent.sessions.filter(channel__in=channels_of(notebook))
    return sessions.select_related("channel__account")


def find_session(notebook: Notebook, pk: UUID | str, *, field: str | None = None) -> Session:
    for session in _session(as_id(pk, what="session", field=field), *standpoint(notebook)):
        session.agent = notebook.agent
        return session
    raise NotFound("session", field=field)


@prepared
def _session(pk: UUID, agent_id: UUID, *standpoint: Any) -> QuerySet[Session]:
    known = channels_known(agent_id, *standpoint).filter(pk=OuterRef("channel"))
    sessions = Session.objects.filter(Exists(known), pk=pk, agent=agent_id)
    return sessions.select_related("channel__account")


def check_session(actor: Actor, notebook: Notebook, session: Session) -> None:
    check_agents_session(actor, notebook, session)
    check_channel(notebook, session.channel)


def check_agents_session(actor: Actor, notebook: Notebook, session: Session) -> None:
    """Half of `check_session`, for a caller whose own query shows that the agent belongs there."""
    check_notebook(actor, notebook)
    if session.agent_id != notebook.agent_id:
        raise NotFound("session")


def traces_of(notebook: Notebook) -> QuerySet[Trace]:
    """One from a channel that the agent has left goes with that channel."""
    return notebook.traces.filter(Q(session=None) | Q(session__channel__in=channels_of(notebook)))


def find_turn(
    notebook: Notebook, pk: UUID | str, *, channel: Channel | None = None, field: str = "message"
) -> Message:
    """A user message in one of the agent's channels, or in this one."""
    messages = channel.messages if channel else Message.objects
    turns = messages.filter(role=Role.USER, channel__in=channels_of(notebook))
    return find(turns, pk, what="user message", field=field)


def latest_turn(session: Session) -> Message | None:
    return next(iter(session.channel.claim(_latest_turn(session.pk, session.starts_after))), None)


@prepared
def _latest_turn(session_id: UUID, after: int) -> QuerySet[Message]:
    turns = Message.objects.filter(session=session_id, role=Role.USER, position__gt=after)
    return turns.order_by("-position")[:1]


def is_persons(turn: Message, notebook: Notebook) -> bool:
    if turn.notebook_id == notebook.pk:
        return turn.by_person
    # Another owner's application cannot speak for this person, whatever id it claims.
    if (
        turn.notebook is None
        or turn.agent is None
        or turn.agent.owner_id != notebook.agent.owner_id
    ):
        return False
    if turn.notebook.account_id == notebook.account_id and turn.by_person:
        return True
    return turn.speaker == notebook.person


def others_present(notebook: Notebook, channel: Channel) -> bool:
    """Whether anybody but the notebook's person belongs to the channel or has spoken in it."""
    if is_anothers(notebook, channel):
        return True
    others = others_in(channel.pk, notebook.person, notebook.account_id)
    return Channel.objects.filter(others, pk=channel.pk).exists()


def is_anothers(notebook: Notebook, channel: Channel) -> bool:
    return channel.account.owner_id != notebook.agent.owner_id


def others_in(channel_id: UUID, person: str, account_id: UUID) -> Q:
    """Besides its owner."""
    # Spelled out, since a plain exclude() of a nullable column would drop those with no account.
    others = Q(account=None) | ~Q(account=account_id)
    strangers = Participant.objects.filter(others, channel=channel_id).exclude(speaker=person)
    members = Channel.people.through.objects.filter(channel=channel_id)
    return Exists(strangers) | Exists(members)


def is_public(notebook: Notebook, channel: Channel) -> bool:
    """Whether others may read a reply there. Any end user can yet join a shared room."""
    return channel.shared or others_present(notebook, channel)


def reach_of(notebook: Notebook, channel: Channel, turn: Message | None) -> Reach:
    return reach_among(notebook, channel, turn, crowded=others_present(notebook, channel))


def reach_among(
    notebook: Notebook, channel: Channel, turn: Message | None, *, crowded: bool
) -> Reach:
    """With no turn to go by, it is the person's only if nobody else could be asking."""
    by_person = is_persons(turn, notebook) if turn else not crowded
    if by_person and not (crowded or channel.shared):
        return Reach(notebook, channel)
    agent = notebook.agent
    if not by_person or agent.share_only_marked:
        breadth = Breadth.SHAREABLE
    elif agent.speak_freely:
        breadth = Breadth.PRIVATE
    else:
        breadth = Breadth.SAID_OPENLY if turn else Breadth.SHAREABLE
    return Reach(notebook, channel, by_person=by_person, breadth=breadth, public=True)


def reach_without_turn(notebook: Notebook, channel: Channel | None) -> Reach:
    """For a search that the application makes outside any turn."""
    if channel and is_public(notebook, channel):
        return Reach(notebook, channel, breadth=Breadth.SHAREABLE, public=True)
    return Reach(notebook, channel)


def reach_of_command(notebook: Notebook, channel: Channel, turn: Message) -> Reach:
    """The person may change what is private from anywhere. Only the reply must not show it."""
    reach = reach_of(notebook, channel, turn)
    return replace(reach, breadth=Breadth.PRIVATE) if reach.by_person else reach


def reach_of_reply(reach: Reach) -> Reach:
    """What the reply to a command may quote, since the whole room reads it."""
    return replace(reach, breadth=Breadth.SHAREABLE) if reach.public else reach


def may_replay(message: Message, reach: Reach, turn: Message | None) -> bool:
    """Tool calls and results are shown only on turns of the one whom they ran for."""
    if message.notebook_id != reach.notebook.pk or message.by_person != reach.by_person:
        return False
    if reach.by_person:
        # What was looked up before anybody joined was looked up in private.
        return message.overheard or not reach.narrow
    return turn is not None and message.turn_of == turn.speaker


def siblings_of(session: Session, reach: Reach) -> list[Session]:
    """The agent's other sessions, latest first. Even their names stay out of a narrow turn."""
    return [] if reach.narrow else _siblings(session.pk, *standpoint(reach.notebook))


@prepared
def _siblings(pk: UUID, agent_id: UUID, *standpoint: Any) -> QuerySet[Session]:
    sessions = Session.objects.filter(
        agent=agent_id, channel__in=channels_known(agent_id, *standpoint)
    )
    return sessions.exclude(pk=pk).select_related("channel").order_by("-updated_at")[:MOST_SIBLINGS]
