"""What a writer of messages needs to know of a channel, in one query under its lock."""

from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import BooleanField, Exists, ExpressionWrapper, QuerySet, Subquery

from memories.access import channels_known, standpoint
from memories.errors import NotFound
from memories.models import Channel, Notebook
from memories.prepared import prepared
from sessions_app.access import is_anothers, others_in
from sessions_app.actions.off_record import hushing
from sessions_app.models import Message, Participant


class Room(NamedTuple):
    revision: int
    last_position: int
    crowded: bool
    # The notebook's person is among its participants already.
    knows_person: bool
    # Somebody there has asked to stay off the record.
    hushed: bool


def read_room(notebook: Notebook, channel: Channel) -> Room:
    """Not in the query that locks: PostgreSQL would answer as of before it waited."""
    rows = _room(channel.pk, notebook.person, notebook.account_id, *standpoint(notebook))
    for revision, last, others, *rest in rows:
        return Room(revision, last or 0, others or is_anothers(notebook, channel), *rest)
    raise NotFound("channel", field="channel")


@prepared
def _room(pk: UUID, person: str, account_id: UUID, *standpoint: Any) -> "QuerySet[Channel, Any]":
    latest = Message.objects.filter(channel=pk).order_by("-position").values("position")[:1]
    known = Participant.objects.filter(channel=pk, speaker=person, account__isnull=False)
    channels = channels_known(*standpoint).filter(pk=pk)
    others = ExpressionWrapper(others_in(pk, person, account_id), BooleanField())
    return channels.values_list(
        "revision", Subquery(latest), others, Exists(known), Exists(hushing(pk))
    )
