"""The JSON of conversations. See notebooks.py for why these are plain functions."""

from datetime import datetime
from typing import Any, NotRequired
from uuid import UUID

from typing_extensions import TypedDict

from sessions_app.context.layers import Given, Layers
from sessions_app.context.material import Line
from sessions_app.models import Message
from sessions_app.recall.passages import Passage


class MessageJSON(TypedDict):
    id: UUID
    channel: UUID
    role: str
    content: str
    speaker: str | None
    thread: str | None
    redacted: bool
    created_at: datetime


class FoundMessageJSON(MessageJSON):
    score: float


class SessionMessageJSON(MessageJSON):
    trace: UUID | None
    name: NotRequired[str]
    tool_call_id: NotRequired[str]
    tool_calls: NotRequired[list[dict[str, Any]]]


class LineJSON(TypedDict):
    id: UUID
    role: str
    content: str
    speaker: NotRequired[str]
    name: NotRequired[str]
    tool_call_id: NotRequired[str]
    tool_calls: NotRequired[list[dict[str, Any]]]


class PassageJSON(TypedDict):
    message: UUID
    text: str
    role: str
    speaker: str
    channel: UUID
    created_at: datetime
    corrections: list[str]


class SectionJSON(TypedDict):
    fate: str
    cut: bool
    tokens: int
    version: NotRequired[int]


class TracedMemoryJSON(TypedDict):
    id: UUID
    version: int
    why: str
    score: float | None
    text: str


class ChannelLayerJSON(TypedDict):
    id: UUID | None
    canvas: SectionJSON | None


class SessionLayerJSON(TypedDict):
    id: UUID | None
    instructions: SectionJSON | None
    summary: SectionJSON | None
    task: SectionJSON | None
    outcome: SectionJSON | None
    history: SectionJSON | None
    messages: list[UUID]
    messages_left_out: int
    passages: list[PassageJSON]


class MemoryLayerJSON(TypedDict):
    narrow: bool
    core: SectionJSON | None
    memories: list[TracedMemoryJSON]
    left_out: list[TracedMemoryJSON]
    left_out_count: int
    held_back: list[TracedMemoryJSON]


class TraceJSON(TypedDict):
    id: UUID
    created_at: datetime
    message: UUID | None
    replies: list[UUID]
    budget_tokens: int
    used_tokens: int
    channel: ChannelLayerJSON
    session: SessionLayerJSON
    memory: MemoryLayerJSON


def message_json(message: Message) -> MessageJSON:
    return {
        "id": message.pk,
        "channel": message.channel_id,
        "role": message.role,
        "content": message.content,
        "speaker": message.speaker or None,
        "thread": message.thread or None,
        "redacted": message.redacted,
        "created_at": message.created_at,
    }


def line_json(line: Line) -> dict[str, Any]:
    speaker = {"speaker": line.speaker} if line.speaker else {}
    return {"id": line.id, "role": line.role, "content": line.content, **speaker, **line.details}


def passage_json(passage: Passage) -> PassageJSON:
    return {
        "message": passage.message,
        "text": passage.text,
        "role": passage.role,
        "speaker": passage.speaker or passage.role,
        "channel": passage.channel,
        "created_at": passage.said_at,
        "corrections": list(passage.corrections),
    }


def trace_json(layers: Layers) -> TraceJSON:
    trace, sections = layers.trace, layers.trace.sections
    # An application may show a trace to whoever asked, so another's turn names nothing private.
    held_back = layers.held_back if trace.turn and trace.turn.by_person else []
    return {
        "id": trace.pk,
        "created_at": trace.created_at,
        "message": trace.turn_id,
        "replies": list(trace.replies.order_by("position").values_list("pk", flat=True)),
        "budget_tokens": trace.budget_tokens,
        "used_tokens": trace.used_tokens,
        "channel": {
            "id": trace.session.channel_id if trace.session else None,
            "canvas": _section(sections.get("canvas")),
        },
        "session": {
            "id": trace.session_id,
            "instructions": _section(sections.get("instructions")),
            "summary": _section(sections.get("summary")),
            "task": _section(sections.get("task_note")),
            "outcome": _section(sections.get("outcome")),
            "history": _section(sections.get("history")),
            "messages": [message.pk for message in layers.messages],
            "messages_left_out": sections.get("history", {}).get("left_out", 0),
            "passages": [passage_json(passage) for passage in layers.passages],
        },
        "memory": {
            "narrow": trace.narrow,
            "core": _section(sections.get("core")),
            "memories": [_traced(given) for given in layers.given],
            "left_out": [_traced(given) for given in layers.left_out],
            "left_out_count": sections["memories"]["left_out"],
            "held_back": [_traced(given) for given in held_back],
        },
    }


def _section(section: dict[str, Any] | None) -> SectionJSON | None:
    if section is None:
        return None
    fate = section["fate"]
    described: SectionJSON = {"fate": fate, "cut": fate != "whole", "tokens": section["tokens"]}
    if "version" in section:
        described["version"] = section["version"]
    return described


def _traced(given: Given) -> TracedMemoryJSON:
    entry = given.entry
    return {
        "id": entry.memory_id,
        "version": entry.version,
        "why": entry.why,
        "score": entry.score,
        "text": given.text,
    }
