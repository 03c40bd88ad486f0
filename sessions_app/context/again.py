"""Rebuilds a prompt from its trace, so that one missing memory is what differs."""

from collections.abc import Callable
from dataclasses import replace
from uuid import UUID

from django.utils import timezone

from memories.access import Breadth, Reach
from memories.models import Memory
from memories.models.tombstone import names_of
from memories.text.fingerprint import fingerprints
from memories.text.retelling import Retellings, Told
from sessions_app.access import reach_of
from sessions_app.context.conversation import conversation
from sessions_app.context.gather import gather
from sessions_app.context.history import read_runs
from sessions_app.context.layers import Given, Layers
from sessions_app.context.material import Document, Line, Material, MemoryLine
from sessions_app.context.prompt import assemble
from sessions_app.context.wire import WireMessage
from sessions_app.models import Message, Role, Session, Why

STANDING = (Why.PINNED, Why.STANDING)


def conversation_without(
    dropped: Given, layers: Layers, session: Session, turn: Message
) -> tuple[list[WireMessage], int]:
    """Also how many of the trace's messages went with the memory."""
    trace, notebook, memory = layers.trace, layers.trace.notebook, dropped.memory
    reach = reach_of(notebook, session.channel, turn)
    if trace.narrow != reach.narrow:
        reach = replace(reach, breadth=Breadth.SHAREABLE if trace.narrow else Breadth.PRIVATE)
    material = _as_it_was(layers, reach, session, turn)
    others = [_line(given) for given in layers.given if given.memory != memory]
    material.standing = [line for line in others if line.why in STANDING]
    material.relevant = [line for line in others if line.why not in STANDING]
    # Whatever else states it would give it away, and the memory would seem to have had no effect.
    tells = _retellings(dropped).told
    telling = _telling_messages(layers, memory, tells) - {turn.pk}
    material.runs = _runs(layers, reach, session, turn, without=telling)
    material.passages = [passage for passage in layers.passages if passage.message not in telling]
    material.summary = "\n".join(line for line in material.summary.split("\n") if not tells(line))
    shown = {m.pk for m in layers.messages} | {passage.message for passage in layers.passages}
    return conversation(assemble(material, trace.budget_tokens), reach, turn), len(telling & shown)


def _retellings(given: Given) -> Retellings:
    names = names_of(given.memory.notebook)
    return Retellings(fingerprints(given.text, names), names=names)


def _telling_messages(layers: Layers, memory: Memory, tells: Callable[[str], Told]) -> set[UUID]:
    """Its sources with the replies to them, its recall results, and those that repeat it."""
    ids = set(memory.sources.values_list("message_id", flat=True))
    ids |= set(memory.recall_results.values_list("pk", flat=True))
    runs = {m.run for m in layers.messages if m.pk in ids and m.role == Role.USER}
    ids |= {m.pk for m in layers.messages if m.run in runs or tells(m.content)}
    return ids | {passage.message for passage in layers.passages if tells(passage.text)}


def _as_it_was(layers: Layers, reach: Reach, session: Session, turn: Message) -> Material:
    sections = layers.trace.sections
    material, _ = gather(reach, session, turn, query="")
    material.core = Document(layers.core, sections["core"]["version"]) if layers.core else None
    material.canvas = (
        Document(layers.canvas, sections["canvas"]["version"]) if layers.canvas else None
    )
    # A summary written since may hold the first answer, and with it the memory.
    if "summary" not in sections or session.summary_through > turn.position:
        material.summary = ""
    if "task_note" not in sections:
        material.task = ""
    return material


def _runs(
    layers: Layers, reach: Reach, session: Session, turn: Message, *, without: set[UUID]
) -> list[list[Line]]:
    shown = {message.pk for message in layers.messages} - without
    # One more than the agent replays, since the turn's own run is no longer open.
    runs = read_runs(session, reach, turn, count=reach.notebook.agent.num_history_runs + 1)
    return [lines for run in runs if (lines := [line for line in run if line.id in shown])]


def _line(given: Given) -> MemoryLine:
    entry, day = given.entry, timezone.localdate(given.memory.observed_at)
    return MemoryLine(entry.memory_id, entry.version, given.text, day, entry.why, entry.score)
