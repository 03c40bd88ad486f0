"""Writes and destroys the snapshots that indexes of passages start from.

The risk is a snapshot that keeps the vectors and terms of a forgotten message. So a worker first
names its draft and its channels, under their locks, and only then reads them. A forgetting takes
the same lock, and either came before that or finds the draft and cancels it. The key of a cancelled
draft is never stored.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import IntegrityError, transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from memories.access import channels_known, standpoint
from memories.actions.erase import in_batches
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_channels
from memories.embedding.vectors import by_keyword
from memories.errors import Unreadable
from memories.models import Channel, Notebook
from sessions_app.models import Message, Snapshot, SnapshotPart
from sessions_app.recall import snapshots
from sessions_app.recall.backlog import unprepared
from sessions_app.recall.history import UNREAD, changed, read
from sessions_app.recall.index import PassageIndex, Said
from sessions_app.recall.snapshots import Saved, most_behind

logger = logging.getLogger(__name__)

# Forgettings and imports come in runs, and each step would spoil the snapshot again.
PAUSE = timedelta(seconds=10)
LEASE = timedelta(minutes=10)


def destroy_snapshots(channels: Collection[UUID], *, since: datetime | None = None) -> None:
    """Those that may hold a message of these locked channels, received at that time or later.

    Their parts, now unreadable, go when they are renewed.
    """
    # A regenerated answer is withheld too, and is nearly always newer than any snapshot.
    reached = Q(newest__gte=since) | Q(draft__isnull=False) if since else Q()
    for batch in in_batches(list(channels)):
        Snapshot.objects.filter(reached, channels__in=batch).update(
            sealed_key=b"", draft=None, due_at=timezone.now() + PAUSE
        )


def count_changes(messages: Iterable[Message]) -> None:
    holders = Counter(pk for m in messages for pk in (m.channel_id, m.notebook_id) if pk)
    for pk, changes in holders.items():
        row = Snapshot.objects.filter(pk=pk)
        if not row.update(behind=F("behind") + changes):
            _add(pk, behind=changes)
        if any(behind >= most_behind(size) for behind, size in row.values_list("behind", "size")):
            want(pk)


def want(holder_id: UUID) -> None:
    _add(holder_id)
    Snapshot.objects.filter(pk=holder_id, due_at=None).update(due_at=timezone.now())


def renew_next(*, skip: set[UUID]) -> bool:
    """Return whether there was work. One that fails is tried again when its lease ends."""
    now = timezone.now()
    due = Snapshot.objects.filter(due_at__lte=now).exclude(pk__in=skip)
    if (pk := due.order_by("due_at").values_list("pk", flat=True).first()) is None:
        return False
    holder, draft = _holder(pk), uuid4()
    if holder is None or _is_filling(holder):
        due.filter(pk=pk).update(due_at=now + PAUSE)
    elif due.filter(pk=pk).update(draft=draft, behind=0, due_at=now + LEASE):
        try:
            _renew(holder, draft)
        except IntegrityError:
            logger.info("Snapshot %s was erased while it was being written.", pk)
        except Unreadable:
            logger.exception("Snapshot %s cannot be made.", pk)
    skip.add(pk)
    return True


def _holder(pk: UUID) -> Channel | Notebook | None:
    return Channel.objects.filter(pk=pk).first() or Notebook.objects.filter(pk=pk).first()


def _add(pk: UUID, *, behind: int = 0) -> None:
    if holder := _holder(pk):
        with suppress(IntegrityError):  # It has been erased meanwhile.
            Snapshot.objects.get_or_create(pk=pk, defaults={**_of(holder), "behind": behind})


def _of(holder: Channel | Notebook) -> dict[str, Any]:
    return {"channel" if isinstance(holder, Channel) else "notebook": holder}


def _is_filling(holder: Channel | Notebook) -> bool:
    return unprepared().filter(**_of(holder))[snapshots.FEWEST_MESSAGES :].exists()


def _renew(holder: Channel | Notebook, draft: UUID) -> None:
    model, revisions = by_keyword("").model, _name_channels(holder)
    ours = Snapshot.objects.filter(pk=holder.pk, draft=draft)
    index, known = snapshots.load(holder, model=model)
    if _holds_too_much(index, known, revisions):
        index, known = PassageIndex(), {}
    news = _changed_since(known, revisions)
    if known and len(news) < most_behind(index.message_count):
        ours.update(draft=None, due_at=None)
        return
    for said in read(holder, news, model=model):
        if isinstance(said, Said):
            index.put(said)

    sealed_key = b""
    if index.message_count >= snapshots.FEWEST_MESSAGES:
        saved = Saved(index, revisions)
        sealed_key, parts = snapshots.seal(saved, holder, model=model, edition=draft)
        for part in parts:  # Each in a transaction of its own, so that other writers get between.
            part.save()
    # Listed first, since another worker may begin a newer edition as soon as this one counts.
    stored = SnapshotPart.objects.filter(snapshot=holder.pk)
    older = list(stored.exclude(edition=draft).values_list("pk", flat=True))
    held = Message.objects.filter(channel__snapshots=holder.pk).aggregate(newest=Max("received_at"))
    if ours.update(
        **held, sealed_key=sealed_key, size=index.message_count, draft=None, due_at=None
    ):
        for pk in older:
            stored.filter(pk=pk).delete()


def _holds_too_much(
    index: PassageIndex, known: dict[UUID, int], revisions: dict[UUID, int]
) -> bool:
    """A channel that is no longer its own, or a message that is withheld by now."""
    if any(revisions.get(pk, UNREAD) < revision for pk, revision in known.items()):
        return True
    for pk, since in known.items():
        if since < revisions[pk]:
            gone = Message.objects.filter(channel=pk, changed__gt=since, withheld=True)
            if any(map(index.holds, gone.values_list("pk", flat=True))):
                return True
    return False


def _changed_since(known: dict[UUID, int], revisions: dict[UUID, int]) -> list[UUID]:
    ahead = (pk for pk, revision in revisions.items() if known.get(pk) != revision)
    return [id for pk in ahead for id in changed(pk, since=known.get(pk, UNREAD))]


@rerun_on_collision
def _name_channels(holder: Channel | Notebook) -> dict[UUID, int]:
    """Return their revisions. From here on, a forgetting in any of them cancels the draft."""
    with transaction.atomic():
        locked = lock_channels(_channels_of(holder))
        # An erased person's words may not all be redacted yet.
        clear = _channels_of(holder).filter(blanking="").values_list("pk", "revision")
        revisions = {pk: revision for pk, revision in clear if pk in locked}
        Snapshot(pk=holder.pk).channels.add(*revisions)  # type: ignore[arg-type]
    return revisions


def _channels_of(holder: Channel | Notebook) -> QuerySet[Channel]:
    if isinstance(holder, Channel):
        return Channel.objects.filter(pk=holder.pk)
    known = channels_known(*standpoint(holder))
    # Or a shared room would be stored again for each of its end users.
    return known.filter(shared=False) if holder.user_id else known
