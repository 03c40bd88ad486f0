"""Builds a turn's context and records what went into it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import OperationalError
from django.db.models import Exists, QuerySet
from django.utils import timezone

from memories.access import Actor, Reach, check_notebook, find
from memories.actions import bookkeeping
from memories.actions.bring_back import bring_back
from memories.actions.erase import BATCH
from memories.actions.inserting import insert
from memories.actions.locking import writing
from memories.actions.use import mark_used
from memories.embedding.vectors import Query
from memories.errors import NotFound
from memories.models import Memory, Notebook, State
from memories.prepared import prepared
from sessions_app.access import check_agents_session, is_anothers, reach_among, traces_of
from sessions_app.actions.sweeping import settle
from sessions_app.context.assemble import Prompt, assemble
from sessions_app.context.gather import gather
from sessions_app.context.material import Brought
from sessions_app.context.scene import Scene, read_scene
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.models import Message, Session, Trace, TracedMemory, Why

logger = logging.getLogger(__name__)

# A notebook may hold thousands that did not fit. The trace counts them all, and names these few.
MOST_LEFT_OUT = 20


@dataclass(frozen=True)
class Context:
    prompt: Prompt
    reach: Reach
    memories: dict[UUID, Memory]
    trace: Trace | None


def build_context(
    *,
    actor: Actor,
    notebook: Notebook,
    session: Session | None,
    turn: Message | None = None,
    query: str | Query | None = None,
    budget_tokens: int = DEFAULT_BUDGET,
    replay: bool = True,
    brought: Brought | None = None,
    record: bool = True,
) -> Context:
    """With no session it has no history to replay. What it includes counts as used.

    `replay` is off for a client that sends its own history. Without `record` nothing is
    written until `record_context`, so that a first token need not wait.
    """
    check_notebook(actor, notebook)
    if session:
        check_agents_session(actor, notebook, session)
    scene = read_scene(notebook, session)
    # With no session too, since it may recall passages from everywhere.
    if scene.has_sweep and settle(notebook):
        if session:
            session.refresh_from_db(fields=["sealed_summary"])
        scene = read_scene(notebook, session)
    reach = _reach(notebook, session, turn, scene)
    material, memories = gather(
        reach,
        session,
        turn,
        query,
        replay=replay,
        budget=budget_tokens,
        brought=brought,
        scene=scene,
    )
    prompt = assemble(material, budget_tokens)
    trace = Trace(
        notebook=notebook,
        session=session,
        turn=turn,
        narrow=reach.narrow,
        budget_tokens=budget_tokens,
        used_tokens=prompt.tokens,
        sections=prompt.sections,
    )
    context = Context(prompt, reach, memories, trace)
    return record_context(actor, context) if record else context


def _reach(
    notebook: Notebook, session: Session | None, turn: Message | None, scene: Scene
) -> Reach:
    if session is None:
        return Reach(notebook)
    if scene.channel_revision is None:
        raise NotFound("channel", field="channel")
    crowded = scene.has_others or is_anothers(notebook, session.channel)
    return reach_among(notebook, session.channel, turn, crowded=crowded)


def record_context(actor: Actor, context: Context) -> Context:
    """It waits for no writer, so the trace may reach the database a moment later."""
    assert context.trace
    notebook = context.reach.notebook
    check_notebook(actor, notebook)
    given = [context.memories[line.id] for line in context.prompt.memories]
    aged = [memory for memory in given if memory.state == State.ARCHIVED]
    try:
        bookkeeping.record(notebook.account_id, partial(_record, context.trace, context.prompt))
        if aged:
            ids = [memory.pk for memory in aged]
            bookkeeping.record(notebook.account_id, partial(bring_back, actor, notebook, ids))
    except OperationalError:
        # A full disk is no reason to leave the agent without its context.
        logger.exception("A context was given without its trace.")
        return replace(context, trace=None)
    for memory in aged:
        memory.state, memory.reason, memory.archived_at = State.ACTIVE, "", None
    mark_used(given)
    return context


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


def _record(trace: Trace, prompt: Prompt) -> None:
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
