"""Writes the document that a channel's members share."""

from django.db import transaction

from memories.access import Actor, channels_seen_by, check_channel, check_notebook, find
from memories.actions.activity import log
from memories.actions.documents import add_version, check_document
from memories.errors import NotFound
from memories.limits import FILE_BYTES
from memories.models import Channel, Notebook, Verb
from sessions_app.actions.sessions import lock_channel
from sessions_app.models import CanvasVersion


def write_canvas(
    *,
    actor: Actor,
    channel: Channel,
    text: str,
    notebook: Notebook | None = None,
    version: int | None = None,
    allow_empty: bool = False,
) -> CanvasVersion:
    """An agent writes through its `notebook`. A person who belongs to the channel needs none."""
    check_document(text, limit=FILE_BYTES, allow_empty=allow_empty)
    owner_id = channel.account.owner_id
    if notebook:
        check_notebook(actor, notebook)
        check_channel(notebook, channel)
    elif actor.agent:
        raise NotFound("channel")
    elif actor.owner and not actor.acts_for(owner_id):
        find(channels_seen_by(actor.owner), channel.pk, what="channel")
    with transaction.atomic():
        lock_channel(channel)
        draft = CanvasVersion(channel=channel)
        canvas = add_version(channel.canvas_versions.all(), draft, text=text, version=version)
        if canvas is draft:
            agent = notebook.agent if notebook else None
            log(actor, Verb.WROTE_CANVAS, agent=agent, owner_id=owner_id, subject=channel.pk)
        return canvas
