"""The channel that a caller names."""

from uuid import UUID

from django.db.models import Q

from buzzsite.callers.caller import Caller
from memories.access import channels_of
from memories.actions.channels import open_channel
from memories.errors import NotFound
from memories.models import Channel, Notebook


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
