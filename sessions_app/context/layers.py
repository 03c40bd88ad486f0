"""Reads a trace back as its three layers, looking up the text that it only refers to."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Prefetch

from memories.models import Memory
from sessions_app.models import Message, Trace, TracedMemory, Why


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
    given: list[Given]
    left_out: list[Given]
    held_back: list[Given]


def read_layers(trace: Trace) -> Layers:
    notebook, sections = trace.notebook, trace.sections
    memories = Prefetch("memory", notebook.memories.prefetch_related("revisions", "sources"))
    entries = [_given(entry) for entry in trace.entries.prefetch_related(memories)]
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
        given=[given for given in entries if given.entry.included],
        left_out=[given for given in absent if given.entry.why != Why.HELD_BACK],
        held_back=[given for given in absent if given.entry.why == Why.HELD_BACK],
    )


def _given(entry: TracedMemory) -> Given:
    memory = entry.memory
    then = (revision for revision in memory.revisions.all() if revision.version == entry.version)
    return Given(entry, memory, next(then, memory).text)


def _text_at(versions: Any, section: dict[str, Any] | None) -> str | None:
    found = versions.filter(version=section["version"]).first() if section else None
    return found.text if found else None
