"""What conversations do in the transaction that forgets: all that needs no message to be read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver

from memories.access import Actor, Reach, channels_of
from memories.actions.activity import log
from memories.actions.erase import in_batches
from memories.actions.writes.locking import lock_channels
from memories.errors import Unreadable
from memories.models import Channel, Notebook, Tombstone, Verb
from memories.recall.remains import UNNAMED, Holder, listing_documents
from memories.signals import forgetting
from sessions_app.actions.forgetting.sweeping import sweep_soon
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.models import CanvasVersion, Message, Role, Sweep, TracedMemory, Why


@receiver(forgetting)
def drop_forgotten(
    *,
    actor: Actor,
    notebook: Notebook,
    memory_ids: Sequence[UUID],
    source_ids: set[UUID],
    tombstones: Sequence[Tombstone],
    redact: bool,
    **signal: Any,
) -> None:
    # By their ids, whatever the notebook: SQLite would rather walk all of its messages.
    rows = Message.objects.prefetch_related("channel").defer("sealed_vector")
    cited = (m for ids in in_batches(list(source_ids)) for m in rows.filter(pk__in=ids))
    sources = {message for message in cited if message.notebook_id == notebook.pk}
    blank = set(rows.filter(recalled__in=memory_ids))
    if redact:
        blank |= sources
        log(actor, Verb.REDACTED, agent=notebook.agent, count=len(blank))
    # The reply to a source nearly always repeats it, in words that cannot be foreseen.
    replies = {
        message
        for source in sources
        if source.role == Role.USER
        for message in rows.filter(session=source.session_id, run=source.run)
        if message.role == Role.ASSISTANT and message.in_history
    }
    hidden = (sources | replies) - blank
    # All at once, since two turns could break the order of locks.
    lock_channels(Channel.objects.filter(pk__in={m.channel_id for m in blank | hidden}))
    withhold(blank, redact=True)
    withhold(hidden)

    # Traces lose the memories in this transaction, so the sweep could not find these later.
    given = TracedMemory.objects.filter(memory__in=memory_ids, included=True)
    looked_up = given.filter(Q(score__isnull=False) | Q(why=Why.RECALLED))
    answers = Message.objects.filter(trace__in=looked_up.values("trace"))
    Sweep.objects.create(
        notebook=notebook,
        tombstones=[str(tombstone.pk) for tombstone in tombstones],
        replies=[str(pk) for pk in answers.values_list("pk", flat=True)],
        redact=redact,
    )
    sweep_soon(notebook)


@receiver(listing_documents)
def list_documents(*, reach: Reach, **signal: Any) -> Iterator[Holder]:
    newer = CanvasVersion.objects.filter(
        channel=OuterRef("channel"), version__gt=OuterRef("version")
    )
    canvases = CanvasVersion.objects.filter(~Exists(newer), channel__in=channels_of(reach.notebook))
    for canvas in canvases.select_related("channel"):
        is_private = reach.narrow and canvas.channel_id != reach.channel_id
        with suppress(Unreadable):
            name = UNNAMED if is_private else f"the canvas of {canvas.channel}"
            yield Holder("a canvas", name, canvas.text)
    for file in reach.notebook.files.all():
        with suppress(Unreadable):
            name = UNNAMED if reach.narrow else f"the file {file.path}"
            yield Holder("a workspace file", name, file.text)
