"""Records what went into a prompt, finds that record again, and expires it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, QuerySet
from django.utils import timezone

from memories.access import Actor, find
from memories.actions import bookkeeping
from memories.actions.erase import BATCH
from memories.actions.writes.inserting import insert
from memories.actions.writes.locking import writing
from memories.models import Memory, Notebook
from memories.prepared import prepared
from sessions_app.access import traces_of
from sessions_app.context.prompt import Prompt
from sessions_app.models import Message, Session, Trace, TracedMemory, Why

# A notebook may hold thousands that did not fit. The trace counts them all, and names these few.
MOST_LEFT_OUT = 20


def note_lookups(trace: Trace, memories: Sequence[Memory]) -> None:
    """Add what the agent's tools fetched while it answered, which shaped the reply as well."""
    ids = [memory.pk for memory in memories]
    bookkeeping.record(trace.notebook.account_id, partial(_add_lookups, trace, ids))


def find_trace(*, actor: Actor, notebook: Notebook, pk: UUID) -> Trace:
    if not traces_of(notebook).filter(pk=pk).exists() and not notebook._state.adding:
        with writing(actor, notebook):  # Which writes the traces that waited for the lock.
            pass
    return find(traces_of(notebook), pk, what="trace")


def expire_traces(*, now: datetime | None = None, dry_run: bool = False) -> int:
    cutoff = (now or timezone.now()) - timedelta(days=settings.TRACE_DAYS)
    expired = Trace.objects.filter(created_at__lt=cutoff)
    count = expired.count()
    while not dry_run and (batch := list(expired.values_list("pk", flat=True)[:BATCH])):
        Trace.objects.filter(pk__in=batch).delete()
    return count


def _add_lookups(trace: Trace, ids: Sequence[UUID]) -> None:
    if not Trace.objects.filter(pk=trace.pk).exists():
        return
    known = trace.entries.filter(included=True).values("memory")
    fresh = Memory.objects.filter(pk__in=ids).exclude(pk__in=known)
    TracedMemory.objects.bulk_create(
        TracedMemory(trace=trace, memory_id=pk, version=version, why=Why.RECALLED)
        for pk, version in fresh.values_list("pk", "version")
    )


def write_trace(trace: Trace, prompt: Prompt) -> None:
    if not _still_there(trace.notebook_id, trace.session_id, trace.turn_id):
        return
    trace.save(force_insert=True)
    lines = [*prompt.memories, *prompt.left_out[:MOST_LEFT_OUT], *prompt.held_back[:MOST_LEFT_OUT]]
    if not lines:
        return
    # One of them may have been forgotten since it was read.
    alive_ids = set(_alive([line.id for line in lines]))
    included = {line.id for line in prompt.memories}
    entries = [
        TracedMemory(
            trace_id=trace.pk,
            memory_id=line.id,
            version=line.version,
            why=line.why,
            score=line.score,
            included=line.id in included,
        )
        for line in lines
        if line.id in alive_ids
    ]
    insert(entries)


@prepared
def _still_there(
    notebook_id: UUID, session_id: UUID | None, turn_id: UUID | None
) -> "QuerySet[Notebook, UUID]":
    rows = Notebook.objects.filter(pk=notebook_id)
    if session_id is not None:
        rows = rows.filter(Exists(Session.objects.filter(pk=session_id)))
    if turn_id is not None:
        rows = rows.filter(Exists(Message.objects.filter(pk=turn_id)))
    return rows.values_list("pk", flat=True)


@prepared
def _alive(ids: list[UUID]) -> "QuerySet[Memory, UUID]":
    return Memory.objects.filter(pk__in=ids).values_list("pk", flat=True)
