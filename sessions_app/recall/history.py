"""Reads the messages that an index holds: one channel's, or those of all that a notebook knows."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery, Sum

from memories.access import channels_known, standpoint
from memories.models import Channel, Notebook
from memories.prepared import prepared
from sessions_app.models import Message, Role
from sessions_app.recall.corrections import overtaken
from sessions_app.recall.cut_passages import VERSION
from sessions_app.recall.index import Said, Source

# Ends the name of the model that made a message's vectors.
CUTS = f"/cuts{VERSION}"
# The revision of a channel that an index has yet to read.
UNREAD = -1
BATCH = 256
# With more channels than this, their totals are checked first, and each one only so often.
FEW_CHANNELS = 100
RECOUNT_SECONDS = 10
FEW_CHANGES = 32
_COLUMNS = (
    *("pk", "channel", "thread", "session", "agent", "notebook", "by_person", "role", "speaker"),
    *("position", "created_at", "withheld", "sealed_content", "vector_model", "sealed_vector"),
)


@dataclass(frozen=True)
class History:
    notebook: Notebook
    # The one channel or, with `everywhere`, the one that is likeliest to have changed.
    channel: Channel | None
    everywhere: bool = False
    # That of `channel`, if the caller has only just read it.
    revision: int | None = None

    @property
    def holder(self) -> Channel | Notebook:
        """Whose index it is."""
        return self.channel if self.channel and not self.everywhere else self.notebook

    def revisions(self, known: Mapping[UUID, int], *, counted_at: float) -> dict[UUID, int] | None:
        """Each channel's, or None if a quick check shows that only `channel` can have changed."""
        if not self.everywhere:
            return self.own_revision(known)
        if len(known) > FEW_CHANNELS and time.monotonic() - counted_at < RECOUNT_SECONDS:
            guess = {**known, **self.own_revision(known)}
            if list(_totals(*standpoint(self.notebook))) == [(len(guess), sum(guess.values()))]:
                return None
        return dict(_revisions(*standpoint(self.notebook)))

    def own_revision(self, known: Mapping[UUID, int]) -> dict[UUID, int]:
        if self.channel is None:
            return {}
        # Another thread may have read a later one since.
        if self.revision is not None and self.revision >= known.get(self.channel.pk, UNREAD):
            return {self.channel.pk: self.revision}
        return dict(Channel.objects.filter(pk=self.channel.pk).values_list("pk", "revision"))

    def few_changes(
        self, since: Mapping[UUID, int], *, model: str
    ) -> dict[UUID, Said | UUID] | None:
        """Read in one query, as between two turns. None if they are many, or in other channels."""
        channel = self.channel
        if channel is None or since.keys() != {channel.pk}:
            return None
        if len(rows := _first_changed(channel.pk, since[channel.pk])) > FEW_CHANGES:
            return None
        return {
            row.pk: row.pk if row.withheld else _said(self.holder, row, channel, model)
            for row in sorted(rows, key=lambda row: row.position)
        }

    def messages(self, ids: Sequence[UUID]) -> dict[UUID, Message]:
        """Those that are searchable now, in a channel that the agent belongs to now.

        Each `is_overtaken` if a memory that was learned from it may have changed since.
        """
        ids = list(dict.fromkeys(ids))
        found: list[Message] = []
        for start in range(0, len(ids), BATCH):
            found += _messages(ids[start : start + BATCH], *standpoint(self.notebook))
        here = self.channel.claim(found) if self.channel else []
        if not self.everywhere:
            found = here
        elif elsewhere := {m.channel_id for m in found} - {m.channel_id for m in here}:
            there = _channels(list(elsewhere))
            found = here + [message for channel in there for message in channel.claim(found)]
        return {message.pk: message for message in found}


def changed(channel: UUID, *, since: int) -> list[UUID]:
    """In the order said. Sorted here, or the database would walk the whole channel."""
    return [pk for _, pk in sorted(_changed(channel, since))]


def read(holder: Channel | Notebook, ids: Sequence[UUID], *, model: str) -> Iterator[Said | UUID]:
    """For the holder's index. A bare id means that the message is not searchable."""
    channels: dict[UUID, Channel] = {}
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        rows = {row.pk: row for row in _rows(list(batch))}
        if missing := {row.channel for row in rows.values()} - channels.keys():
            channels |= {channel.pk: channel for channel in _channels(list(missing))}
        for pk in batch:
            row = rows.get(pk)
            channel = channels.get(row.channel) if row else None
            yield _said(holder, row, channel, model) if channel else pk


def _said(holder: Channel | Notebook, row: Any, channel: Channel, model: str) -> Said:
    key = channel.data_key
    embedded = model and row.vector_model == model + CUTS
    own_room = not (channel.is_dm or channel.shared) and channel.account_id == holder.account_id
    own_turn = row.notebook == holder.pk and row.by_person
    personal = isinstance(holder, Notebook) and (own_room or own_turn)
    return Said(
        id=row.pk,
        text=Message.content.open(key, row.pk, row.sealed_content),
        when=row.created_at,
        source=Source(row.channel, row.thread, row.session, row.agent, personal),
        position=row.position,
        speaker=row.speaker,
        by_user=row.role == Role.USER,
        vectors=Message.vector.open(key, row.pk, row.sealed_vector) if embedded else None,
    )


def _revisions(*standpoint: Any) -> "QuerySet[Channel, tuple[UUID, int]]":
    return channels_known(*standpoint).values_list("pk", "revision")


def _totals(*standpoint: Any) -> "QuerySet[Any, tuple[int, int]]":
    totals = channels_known(*standpoint).values("agents")
    return totals.annotate(count=Count("*"), sum=Sum("revision")).values_list("count", "sum")


def _changed(channel: UUID, since: int) -> "QuerySet[Message, tuple[int, UUID]]":
    changed = Message.objects.filter(channel=channel, changed__gt=since, in_history=True)
    return changed.values_list("position", "pk")


@prepared
def _first_changed(channel: UUID, since: int) -> "QuerySet[Message, Any]":
    changed = Message.objects.filter(channel=channel, changed__gt=since, in_history=True)
    return changed.order_by("changed").values_list(*_COLUMNS, named=True)[: FEW_CHANGES + 1]


def _channels(ids: list[UUID]) -> QuerySet[Channel]:
    return Channel.objects.filter(pk__in=ids)


def _rows(ids: list[UUID]) -> "QuerySet[Message, Any]":
    rows = Message.objects.filter(pk__in=ids, in_history=True, withheld=False)
    return rows.values_list(*_COLUMNS, named=True)


@prepared
def _messages(ids: list[UUID], *standpoint: Any) -> QuerySet[Message]:
    known = channels_known(*standpoint).filter(pk=OuterRef("channel"))
    # Not `Exists`, which PostgreSQL may turn into a join that walks the whole channel.
    rows = Message.objects.filter(pk__in=ids, channel=Subquery(known.values("pk")))
    rows = rows.filter(in_history=True, withheld=False)
    is_overtaken = Exists(overtaken().filter(message_id=OuterRef("pk")))
    return rows.annotate(is_overtaken=is_overtaken).only(
        *("channel", "thread", "role", "speaker", "position", "run", "created_at"),
        *("sealed_content", "redacted", "holds_credential"),
    )
