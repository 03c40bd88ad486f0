"""The channel or the chat that a caller names."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest

from buzzsite.callers.caller import Caller
from buzzsite.callers.naming import UNFILLED, header
from memories.access import channels_of
from memories.actions.channels import open_channel
from memories.errors import NotFound
from memories.limits import THREAD_CHARS, check_name
from memories.models import Channel, Notebook

CHAT_HEADER = "X-OpenWebUI-Chat-Id"
CHAT_FIELDS = ("chat_id", "conversation_id", "thread_id")


def chat_id(request: HttpRequest, body: Mapping[str, Any]) -> str:
    """What a client that knows nothing of our headers calls this chat, if anything."""
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    given = {CHAT_HEADER: header(request, CHAT_HEADER)}
    given |= {name: body.get(name) for name in CHAT_FIELDS}
    given |= {f"metadata.{name}": metadata.get(name) for name in CHAT_FIELDS}
    for field, value in given.items():
        name = str(value) if isinstance(value, str | int) else ""
        # Open WebUI gives all of a browser's temporary chats one id, which starts with "local".
        if name.strip() and not UNFILLED.fullmatch(name) and name.split(":")[0] != "local":
            check_name(name, field=field, limit=THREAD_CHARS)
            return name
    return ""


def resends(request: HttpRequest) -> bool:
    """Whether this client is known to send a chat's history with every turn."""
    return CHAT_HEADER in request.headers


def named_channel(caller: Caller, notebook: Notebook) -> Channel:
    """By id or by name. A new name makes a channel, but a wrong id is a mistake."""
    channels = channels_of(notebook).select_related("account")
    pk = _as_id(caller.channel)
    if pk and (channel := channels.filter(pk=pk).first()):
        return channel
    # A room of another owner's has only its id here, so that names cannot collide.
    ours = Q(account=notebook.account_id) | Q(shared=True, account__owner=caller.agent.owner_id)
    named = channels.filter(ours, name=caller.channel)
    if channel := named.order_by("shared", "created_at").first():
        return channel
    if pk:
        raise NotFound("channel", field="channel")
    return open_channel(actor=caller.actor, notebook=notebook, name=caller.channel)[0]


def _as_id(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
