"""Where the chats of a client that names no channel are kept.

Each is a thread, with a session of its own, in one DM. A chat that other people join moves to a
room of its own, since their presence would otherwise make all the person's chats public.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from memories.access import Actor
from memories.actions.channels import open_channel
from memories.models import Channel, ChannelKind, Notebook
from memories.prepared import prepared
from sessions_app.actions.drafts import Draft
from sessions_app.actions.names import SEVERAL, names_heard
from sessions_app.models import Message

CHATS_DM = "api"


def place_of(
    actor: Actor, notebook: Notebook, chat: str, *, asked: Sequence[Draft], speaker: str
) -> tuple[Channel, str]:
    """The chat's channel with these messages in it, and the names heard there."""
    name = _room_name(notebook, chat)
    rooms = _rooms(notebook.account_id, notebook.agent_id, name)
    channel = rooms[0] if rooms else _dm(actor, notebook)
    channel.account = notebook.account
    heard = names_heard(notebook, asked, channel.messages.filter(thread=chat))
    has_guest = heard == SEVERAL or (asked and speaker not in ("", notebook.person))
    if has_guest and not rooms:
        channel, _ = open_channel(actor=actor, notebook=notebook, name=name)
    return channel, heard


def is_in_a_chat(notebook: Notebook, message: Message) -> bool:
    name = CHATS_DM if message.channel.is_dm else _room_name(notebook, message.thread)
    return bool(message.thread) and message.channel.name == name


def _dm(actor: Actor, notebook: Notebook) -> Channel:
    for channel in _dms(notebook.account_id, notebook.agent_id):
        return channel
    return open_channel(actor=actor, notebook=notebook, name=CHATS_DM, kind=ChannelKind.DM)[0]


def _room_name(notebook: Notebook, chat: str) -> str:
    # Unlike a DM's, a room's name is shared by the account's agents, and their chats are not.
    digest = notebook.data_key.digest(chat, purpose="room")[:12]
    return f"{CHATS_DM}/{chat[:36]}-{digest}"


@prepared
def _dms(account_id: UUID, agent_id: UUID) -> QuerySet[Channel]:
    return Channel.objects.filter(account=account_id, name=CHATS_DM, dm_agent=agent_id)


@prepared
def _rooms(account_id: UUID, agent_id: UUID, name: str) -> QuerySet[Channel]:
    return Channel.objects.filter(account=account_id, name=name, dm_agent=None, agents=agent_id)
