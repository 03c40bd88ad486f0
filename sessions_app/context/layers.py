"""Reads a trace back as its three layers, looking up the text that it only refers to."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Prefetch, Q

from memories.access import Breadth, Reach
from memories.models import Memory
from sessions_app.models import Message, Trace, TracedMemory, Why
from sessions_app.recall.cut_passages import Span
from sessions_app.recall.history import History
from sessions_app.recall.passages import Passage, Place, read_passages


@dataclass(frozen=True)
class Given:
    """A memory, with its text as it was then."""

    entry: TracedMemory
    memory: Memory
    text: str


@dataclass(frozen=True)
class Layers:
    trace: Trace
    # None where it was not in the prompt, or that version is no longer kept.
    canvas: str | None
    core: str | None
    messages: list[Message]
    passages: list[Passage]
    given: list[Given]
    left_out: list[Given]
    held_back: list[Given]


def read_layers(trace: Trace) -> Layers:
    notebook, sections = trace.notebook, trace.sections
    memories = Prefetch(
        "memory", Memory.objects.prefetch_related("notebook", "revisions", "sources")
    )
    # An end user's trace no longer shows what the owner has since made private.
    readable = trace.entries.filter(Q(memory__notebook=notebook) | Q(memory__for_end_users=True))
    entries = [_given(entry) for entry in readable.prefetch_related(memories)]
    absent = [given for given in entries if not given.entry.included]
    canvas, messages = None, []
    if trace.session:
        channel = trace.session.channel
        canvas = _text_at(channel.canvas_versions, sections.get("canvas"))
        ids = sections.get("history", {}).get("messages", [])
        messages = list(channel.messages.filter(pk__in=ids, withheld=False).order_by("position"))
    return Layers(
        trace=trace,
        canvas=canvas,
        core=_text_at(notebook.core_versions, sections.get("core")),
        messages=messages,
        passages=_passages(trace),
        given=[given for given in entries if given.entry.included],
        left_out=[given for given in absent if given.entry.why != Why.HELD_BACK],
        held_back=[given for given in absent if given.entry.why == Why.HELD_BACK],
    )


def _passages(trace: Trace) -> list[Passage]:
    """Those whose messages the agent could still be shown."""
    places = [
        Place(UUID(message), Span(start, end), score)
        for message, start, end, score in trace.sections.get("passages", {}).get("places", [])
    ]
    channel = trace.session.channel if trace.session else None
    history = History(trace.notebook, channel, everywhere=True)
    breadth = Breadth.SHAREABLE if trace.narrow else Breadth.PRIVATE
    messages = history.messages([place.message for place in places])
    return read_passages(Reach(trace.notebook, channel, breadth=breadth), messages, places)


def _given(entry: TracedMemory) -> Given:
    memory = entry.memory
    then = (revision for revision in memory.revisions.all() if revision.version == entry.version)
    return Given(entry, memory, next(then, memory).text)


def _text_at(versions: Any, section: dict[str, Any] | None) -> str | None:
    found = versions.filter(version=section["version"]).first() if section else None
    return found.text if found else None
