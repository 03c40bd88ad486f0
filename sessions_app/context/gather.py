"""Reads what a turn's prompt could hold. The cost does not grow with the channel's length."""

from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from memories.access import Reach
from memories.models import Memory
from memories.models.memory import STANDING_KINDS
from memories.recall.search import search
from sessions_app.access import siblings_of
from sessions_app.actions.task_notes import task_of
from sessions_app.context.history import read_runs
from sessions_app.context.material import Document, Material, MemoryLine
from sessions_app.models import Message, Session, Why

MOST_RELEVANT = 10
MOST_STANDING = 100
MOST_SIBLINGS = 5


def gather(
    reach: Reach, session: Session | None, turn: Message | None, query: str | None = None
) -> tuple[Material, dict[UUID, Memory]]:
    notebook, agent = reach.notebook, reach.notebook.agent
    material = Material(instructions=agent.instructions)
    if core := notebook.core_versions.first():
        material.core = Document(core.text, core.version)
    # Only a turn that may write core is nudged to.
    material.nudge_for_core = reach.by_person and not (material.core and material.core.text.strip())
    memories: dict[UUID, Memory] = {}
    if agent.enable_user_memories:
        asked = query if query is not None else turn.content if turn else ""
        memories = _add_memories(material, reach, asked)
    if session:
        _add_session(material, reach, session, turn)
    return material, memories


def _add_memories(material: Material, reach: Reach, query: str) -> dict[UUID, Memory]:
    found = search(reach, query, limit=MOST_RELEVANT) if query.strip() else []
    scores = {match.memory.pk: match.score for match in found if match.relevant}
    memories = {match.memory.pk: match.memory for match in found if match.relevant}
    material.relevant = [_line(memories[pk], Why.RELEVANT, score) for pk, score in scores.items()]

    # Two queries, since each can use an index and their union cannot.
    rows = reach.memories().defer("sealed_vector")
    for condition in (
        Q(account=reach.notebook.account_id, pinned__in=[True]),
        Q(kind__in=STANDING_KINDS),
    ):
        latest = rows.filter(condition).order_by("-updated_at")[:MOST_STANDING]
        memories |= {memory.pk: memory for memory in latest}
    standing = [m for m in memories.values() if m.pinned or m.kind in STANDING_KINDS]
    standing.sort(key=lambda m: (m.pinned, scores.get(m.pk, 0), m.updated_at), reverse=True)
    material.standing = [
        _line(m, Why.PINNED if m.pinned else Why.STANDING, scores.get(m.pk)) for m in standing
    ]
    return memories


def _line(memory: Memory, why: Why, score: float | None) -> MemoryLine:
    day = timezone.localdate(memory.observed_at)
    return MemoryLine(memory.pk, memory.version, memory.text, day, why, score)


def _add_session(material: Material, reach: Reach, session: Session, turn: Message | None) -> None:
    agent = reach.notebook.agent
    by_thread = session.thread or (session.channel.is_dm and agent.thread_scoped_sessions)
    material.session_model = "session_per_thread" if by_thread else "session_per_channel"
    if canvas := session.channel.canvas_versions.first():
        material.canvas = Document(canvas.text, canvas.version)
    if agent.add_history_to_messages:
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
    spoken = session.messages.filter(in_history=True, withheld=False)
    first = (
        spoken.filter(position__gt=session.starts_after).order_by("position").values("pk").first()
    )
    replayed = {line.id for run in material.runs for line in run}
    return first is not None and first["pk"] not in replayed
