"""Reads what a turn's prompt could hold. The cost does not grow with the channel's length."""

from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from memories.access import Breadth, Reach
from memories.embedding.vectors import Query, embed_query
from memories.models import CoreVersion, Memory
from memories.models.memory import folded
from memories.prepared import prepared
from sessions_app.access import siblings_of
from sessions_app.context.history import read_runs, turns_before
from sessions_app.context.material import Brought, Document, Material, MemoryLine
from sessions_app.context.remembering import remember
from sessions_app.context.scene import Scene, read_scene
from sessions_app.context.task_note import task_of
from sessions_app.context.threads import root_of
from sessions_app.llm.tokens import BYTES_PER_TOKEN, DEFAULT_BUDGET
from sessions_app.models import CanvasVersion, Message, Session, Why
from sessions_app.recall.cut_passages import PASSAGE_BYTES
from sessions_app.recall.passages import recall_passages, recalls_history
from sessions_app.recall.question import is_about_the_person, is_vague, readings

MOST_SIBLINGS = 5


def gather(
    reach: Reach,
    session: Session | None,
    turn: Message | None,
    query: str | Query | None = None,
    *,
    replay: bool = True,
    budget: int = DEFAULT_BUDGET,
    brought: Brought | None = None,
    scene: Scene | None = None,
) -> tuple[Material, dict[UUID, Memory]]:
    notebook, agent = reach.notebook, reach.notebook.agent
    scene = scene or read_scene(notebook, session)
    reach = replace(reach, revision=scene.revision)
    material = Material(
        instructions=agent.instructions, others_reading=reach.public, person=notebook.person
    )
    resent = brought.history if brought else ()
    for core in notebook.claim(_core(notebook.pk) if scene.has_core else ()):
        material.core = Document(core.text, core.version)
    # Only a turn that may write core is nudged to.
    may_write = reach.by_person and agent.enable_agentic_memory
    material.nudge_for_core = may_write and not (material.core and material.core.text.strip())
    material.look_up_with = ("recall",) * agent.enable_user_memories + ("search_channels",)
    if session:
        _add_session(material, reach, session, turn, scene, replay=replay)
        if brought is None or brought.offers("take_over"):
            material.siblings = _siblings(reach, session)
    if brought:
        _fit_to_client(material, brought)
    if not (agent.enable_user_memories or recalls_history(agent)):
        return material, {}

    embedded = query if isinstance(query, Query) else None
    text = query.text if isinstance(query, Query) else query
    text = (turn.content if turn else "") if text is None else text
    material.follow_up = is_vague(text)
    earlier = turns_before(session, turn) if session and material.follow_up else []
    asked = [
        (embedded if embedded and embedded.text == words else embed_query(words), handicap)
        for words, handicap in readings(text, earlier)
    ]
    # Longer ones may be cut, so what they repeat is known only once the runs are fitted.
    short = [m.content for run in material.runs for m in run if len(m.content) <= PASSAGE_BYTES]
    material.passages = recall_passages(
        reach,
        session,
        turn,
        asked,
        characters=int(budget * BYTES_PER_TOKEN),
        known={text, *resent, *short},
        revision=scene.channel_revision,
    )
    # Clients add citations and reasoning to the answers that they send back.
    sent = folded("\n".join(resent)) if material.passages else ""
    material.passages = [p for p in material.passages if not sent or folded(p.text) not in sent]
    if not agent.enable_user_memories:
        return material, {}
    queries, personal = [query for query, _ in asked], is_about_the_person(text)
    remembered = remember(reach, scene, queries, about_the_person=personal and reach.by_person)
    material.standing, material.relevant = remembered.standing, remembered.relevant
    if reach.narrow:
        material.held_back = _held_back(reach, scene, queries)
    return material, remembered.memories


def _fit_to_client(material: Material, brought: Brought) -> None:
    """Speak of no tool that the model lacks, and sum up nothing that it is sent whole."""
    material.beside_turn, material.outcome = True, brought.outcome
    material.nudge_for_core &= brought.offers("write_core")
    material.look_up_with = tuple(filter(brought.offers, material.look_up_with))
    material.summary = "" if brought.history else material.summary


def _held_back(reach: Reach, scene: Scene, queries: list[Query]) -> list[MemoryLine]:
    """What the same turn would have been given in private. It is for the trace alone."""
    private = remember(
        replace(reach, breadth=Breadth.PRIVATE), scene, queries, about_the_person=False
    )
    lines = {line.id: line for line in (*private.relevant, *private.standing)}
    hidden = [line for pk, line in lines.items() if not reach.covers(private.memories[pk])]
    return [replace(line, why=Why.HELD_BACK) for line in hidden]


def _add_session(
    material: Material,
    reach: Reach,
    session: Session,
    turn: Message | None,
    scene: Scene,
    *,
    replay: bool,
) -> None:
    agent = reach.notebook.agent
    by_thread = session.thread or (session.channel.is_dm and agent.thread_scoped_sessions)
    material.session_model = "session_per_thread" if by_thread else "session_per_channel"
    for canvas in session.channel.claim(_canvas(session.channel_id) if scene.has_canvas else ()):
        material.canvas = Document(canvas.text, canvas.version)
    if replay and agent.add_history_to_messages:
        material.runs = read_runs(session, reach, turn, count=agent.num_history_runs)
    if agent.create_session_summary and _summary_adds_something(scene, material):
        material.summary = session.summary
    if turn and agent.add_history_to_messages and (root := root_of(turn)):
        material.thread_start = f"{root.author}: {root.content}"
    if reach.by_person and scene.has_task:
        material.task = task_of(session, reach.notebook)


def _siblings(reach: Reach, session: Session) -> str:
    return "\n".join(
        f"- {sibling.place} (session {sibling.pk.hex[:8]})"
        for sibling in siblings_of(session, reach)[:MOST_SIBLINGS]
    )


def _summary_adds_something(scene: Scene, material: Material) -> bool:
    """It does not while the replayed runs are the whole conversation."""
    replayed = {line.id for run in material.runs for line in run}
    return scene.first_spoken is not None and scene.first_spoken not in replayed


@prepared
def _core(notebook_id: UUID) -> QuerySet[CoreVersion]:
    return CoreVersion.objects.filter(notebook=notebook_id)[:1]


def _canvas(channel_id: UUID) -> QuerySet[CanvasVersion]:
    return CanvasVersion.objects.filter(channel=channel_id)[:1]
