"""Where the chats of a client that names no channel are kept.

Each is a thread, with a session of its own, in one DM. A chat that other people join moves to a
room of its own, since their presence would otherwise make all the person's chats public.
"""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, Q, QuerySet, Subquery

from memories.access import Actor
from memories.actions.channels import open_channel
from memories.models import Channel, ChannelKind, Notebook
from memories.prepared import prepared
from sessions_app.actions.drafts import Draft
from sessions_app.actions.names import SEVERAL, names_heard
from sessions_app.models import Message, Session

CHATS_DM = "api"


class Place(NamedTuple):
    channel: Channel
    # The names heard there, with these messages'.
    heard: str
    # The chat's, if it was found along with the channel.
    session: Session | None = None


def place_of(
    actor: Actor, notebook: Notebook, chat: str, *, asked: Sequence[Draft], speaker: str
) -> Place:
    """Where the chat is kept, once these messages are in it."""
    name = _room_name(notebook, chat)
    names = (notebook.account_id, notebook.agent_id, name)
    session = next(iter(_sessions_in_dm(*names, chat)), None)
    channels = [session.channel] if session else _channels(*names)
    channel = min(channels, key=lambda each: each.is_dm, default=None)
    if channel is None:
        channel, _ = open_channel(
            actor=actor, notebook=notebook, name=CHATS_DM, kind=ChannelKind.DM
        )
    channel.account = notebook.account
    heard = names_heard(notebook, asked, channel.messages.filter(thread=chat))
    has_guest = heard == SEVERAL or (asked and speaker not in ("", notebook.person))
    if has_guest and channel.is_dm:
        return Place(open_channel(actor=actor, notebook=notebook, name=name)[0], heard)
    return Place(channel, heard, session)


def is_in_a_chat(notebook: Notebook, message: Message) -> bool:
    name = CHATS_DM if message.channel.is_dm else _room_name(notebook, message.thread)
    return bool(message.thread) and message.channel.name == name


def _room_name(notebook: Notebook, chat: str) -> str:
    # Unlike a DM's, a room's name is shared by the account's agents, and their chats are not.
    digest = notebook.data_key.digest(chat, purpose="room")[:12]
    return f"{CHATS_DM}/{chat[:36]}-{digest}"


def _ours(account_id: UUID, agent_id: UUID) -> QuerySet[Channel]:
    return Channel.objects.filter(account=account_id, agents=agent_id)


@prepared
def _sessions_in_dm(account_id: UUID, agent_id: UUID, room: str, chat: str) -> QuerySet[Session]:
    dm = _ours(account_id, agent_id).filter(name=CHATS_DM, dm_agent=agent_id).values("pk")
    has_moved = Exists(_ours(account_id, agent_id).filter(name=room, dm_agent=None))
    sessions = Session.objects.filter(~has_moved, agent=agent_id, channel=Subquery(dm), thread=chat)
    return sessions.select_related("channel")


def _channels(account_id: UUID, agent_id: UUID, room: str) -> QuerySet[Channel]:
    """The DM, and the chat's room if it has one."""
    either = Q(name=CHATS_DM, dm_agent=agent_id) | Q(name=room, dm_agent=None)
    return _ours(account_id, agent_id).filter(either, name__in=[CHATS_DM, room])
