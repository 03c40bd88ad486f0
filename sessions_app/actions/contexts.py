"""Builds a turn's context, and has its trace and its use recorded."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from django.db import OperationalError

from memories.access import Actor, Reach, check_notebook
from memories.actions import bookkeeping
from memories.actions.bring_back import bring_back
from memories.actions.use import mark_used
from memories.embedding.vectors import Query
from memories.errors import NotFound
from memories.models import Memory, Notebook, State
from sessions_app.access import check_agents_session, is_anothers, reach_among
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.actions.traces import write_trace
from sessions_app.context.gather import gather
from sessions_app.context.material import Brought
from sessions_app.context.prompt import Prompt, assemble
from sessions_app.context.scene import Scene, read_scene
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.models import Message, Session, Trace

logger = logging.getLogger(__name__)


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
        bookkeeping.record(notebook.account_id, partial(write_trace, context.trace, context.prompt))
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
