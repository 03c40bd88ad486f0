"""Erases memories for good.

The risk is a memory that comes back: from a message that waits to be learned from, from a
summary, or from a replayed tool result. Tombstones stop the first, and the `forgetting` signal
has the conversations drop the rest in the same transaction.
"""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet

from memories.access import Actor
from memories.actions.activity import log_each
from memories.actions.collisions import rerun_on_collision
from memories.actions.erase import erase, in_batches
from memories.actions.housekeeping import unused_since
from memories.actions.locking import current, writing
from memories.errors import Unreadable
from memories.limits import check_version
from memories.models import Memory, Notebook, Source, State, Tombstone, Verb
from memories.signals import forgetting


@rerun_on_collision
def forget(
    *, actor: Actor, memory: Memory, redact: bool = False, version: int | None = None
) -> None:
    """With `redact`, the messages that it came from are blanked in the channel's history too."""
    with writing(actor, memory.notebook):
        check_version(current(memory).version, version)
        _forget(actor, memory.notebook, [memory.pk], redact=redact)


@rerun_on_collision
def forget_many(
    *, actor: Actor, notebook: Notebook, memories: QuerySet[Memory], redact: bool = False
) -> int:
    """Forget those of these memories that are in the notebook, and return how many."""
    with writing(actor, notebook):
        ids = list(memories.filter(notebook=notebook).values_list("pk", flat=True))
        for batch in in_batches(ids):
            _forget(actor, notebook, batch, redact=redact)
        return len(ids)


def clear_old(*, actor: Actor, notebook: Notebook) -> int:
    return forget_many(actor=actor, notebook=notebook, memories=old(notebook.memories.all()))


def old(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Those that Clear old would erase."""
    return memories.filter(pinned=False, last_used_at__lte=unused_since()).exclude(
        state=State.PENDING
    )


def _forget(actor: Actor, notebook: Notebook, ids: Sequence[UUID], *, redact: bool) -> None:
    memories = notebook.memories.filter(pk__in=ids)
    texts: set[str] = set()
    source_ids: set[UUID] = set()
    for memory in memories.prefetch_related("revisions", "sources"):
        sources = memory.sources.all()
        source_ids.update(source.message_id for source in sources)
        texts |= _wordings(memory, sources)

    Tombstone.objects.bulk_create(Tombstone.of(notebook, text) for text in texts)
    forgetting.send(
        Memory,
        actor=actor,
        notebook=notebook,
        memory_ids=ids,
        source_ids=source_ids,
        texts=texts,
        redact=redact,
    )
    erase(memories)
    log_each(actor, Verb.FORGOT, agent=notebook.agent, subjects=ids)


def _wordings(memory: Memory, sources: QuerySet[Source]) -> set[str]:
    """Every way that it has been put. One that cannot be read must still be forgettable."""
    wordings = set()
    for row, name in (
        (memory, "text"),
        *((revision, "text") for revision in memory.revisions.all()),
        *((source, "evidence") for source in sources),
    ):
        with suppress(Unreadable):
            wordings.add(getattr(row, name))
    return wordings - {""}
