"""Reads what a turn's prompt could hold. The cost does not grow with the channel's length."""

from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Breadth, Reach, within_reach
from memories.models import CoreVersion, Memory
from memories.models.memory import STANDING_KINDS
from memories.prepared import prepared
from memories.recall.search import search
from memories.recall.vectors import Query, embed_query
from sessions_app.access import siblings_of
from sessions_app.actions.task_notes import task_of
from sessions_app.context.history import read_runs
from sessions_app.context.material import Document, Material, MemoryLine
from sessions_app.models import CanvasVersion, Message, Session, Why

MOST_RELEVANT = 10
MOST_STANDING = 100
MOST_SIBLINGS = 5


def gather(
    reach: Reach,
    session: Session | None,
    turn: Message | None,
    query: str | Query | None = None,
    *,
    replay: bool = True,
) -> tuple[Material, dict[UUID, Memory]]:
    notebook, agent = reach.notebook, reach.notebook.agent
    material = Material(instructions=agent.instructions, others_reading=reach.public)
    for core in notebook.claim(_core(notebook.pk)):
        material.core = Document(core.text, core.version)
    # Only a turn that may write core is nudged to.
    material.nudge_for_core = reach.by_person and not (material.core and material.core.text.strip())
    memories: dict[UUID, Memory] = {}
    if agent.enable_user_memories:
        asked = query if query is not None else turn.content if turn else ""
        if isinstance(asked, str) and asked.strip():
            asked = embed_query(asked)
        memories = _add_memories(material, reach, asked)
        if reach.narrow:
            material.held_back = _held_back(reach, asked)
    if session:
        _add_session(material, reach, session, turn, replay=replay)
    return material, memories


def _add_memories(material: Material, reach: Reach, query: str | Query) -> dict[UUID, Memory]:
    words = query.text if isinstance(query, Query) else query
    found = search(reach, query, limit=MOST_RELEVANT) if words.strip() else []
    scores = {match.memory.pk: match.score for match in found if match.relevant}
    memories = {match.memory.pk: match.memory for match in found if match.relevant}
    material.relevant = [_line(memories[pk], Why.RELEVANT, score) for pk, score in scores.items()]

    notebook, where = reach.notebook, (reach.channel_id, reach.breadth)
    # Two queries, since each can use an index and their union cannot.
    rows = _pinned(notebook.account_id, notebook.pk, *where) + _standing(notebook.pk, *where)
    memories |= {memory.pk: memory for memory in notebook.claim(rows)}
    standing = [m for m in memories.values() if m.pinned or m.kind in STANDING_KINDS]
    standing.sort(key=lambda m: (m.pinned, scores.get(m.pk, 0), m.updated_at), reverse=True)
    material.standing = [
        _line(m, Why.PINNED if m.pinned else Why.STANDING, scores.get(m.pk)) for m in standing
    ]
    return memories


def _held_back(reach: Reach, query: str | Query) -> list[MemoryLine]:
    """What the same turn would have been given in private. It is for the trace alone."""
    private = Material()
    memories = _add_memories(private, replace(reach, breadth=Breadth.PRIVATE), query)
    lines = {line.id: line for line in (*private.relevant, *private.standing)}
    hidden = [line for pk, line in lines.items() if not reach.covers(memories[pk])]
    return [replace(line, why=Why.HELD_BACK) for line in hidden]


def _line(memory: Memory, why: Why, score: float | None) -> MemoryLine:
    day = timezone.localdate(memory.observed_at)
    return MemoryLine(memory.pk, memory.version, memory.text, day, why, score)


def _add_session(
    material: Material, reach: Reach, session: Session, turn: Message | None, *, replay: bool
) -> None:
    agent = reach.notebook.agent
    by_thread = session.thread or (session.channel.is_dm and agent.thread_scoped_sessions)
    material.session_model = "session_per_thread" if by_thread else "session_per_channel"
    for canvas in session.channel.claim(_canvas(session.channel_id)):
        material.canvas = Document(canvas.text, canvas.version)
    if replay and agent.add_history_to_messages:
        material.runs = read_runs(session, reach, turn, count=agent.num_history_runs)
    if agent.create_session_summary and _summary_adds_something(session, material):
        material.summary = session.summary
    if reach.by_person:
        material.task = task_of(session, reach.notebook)
    material.siblings = "\n".join(
        f"- {sibling.place} (session {sibling.pk.hex[:8]})"
        for sibling in siblings_of(session, reach)[:MOST_SIBLINGS]
    )


def _summary_adds_something(session: Session, material: Material) -> bool:
    """It does not while the replayed runs are the whole conversation."""
    if not session.summary:
        return False
    replayed = {line.id for run in material.runs for line in run}
    return not replayed.issuperset(_first_spoken(session.pk, session.starts_after))


@prepared
def _core(notebook_id: UUID) -> QuerySet[CoreVersion]:
    return CoreVersion.objects.filter(notebook=notebook_id)[:1]


@prepared
def _canvas(channel_id: UUID) -> QuerySet[CanvasVersion]:
    return CanvasVersion.objects.filter(channel=channel_id)[:1]


@prepared
def _pinned(
    account_id: UUID, notebook_id: UUID, channel_id: UUID | None, breadth: Breadth
) -> QuerySet[Memory]:
    pinned = Memory.objects.filter(account=account_id, pinned__in=[True], notebook=notebook_id)
    return pinned.filter(within_reach(channel_id, breadth)).order_by("-updated_at")[:MOST_STANDING]


@prepared
def _standing(notebook_id: UUID, channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    standing = Memory.objects.filter(notebook=notebook_id, kind__in=STANDING_KINDS)
    return standing.filter(within_reach(channel_id, breadth)).order_by("-updated_at")[
        :MOST_STANDING
    ]


@prepared
def _first_spoken(session_id: UUID, after: int) -> "QuerySet[Message, UUID]":
    spoken = Message.objects.filter(session=session_id, in_history=True, withheld=False)
    return spoken.filter(position__gt=after).order_by("position").values_list("pk", flat=True)[:1]
