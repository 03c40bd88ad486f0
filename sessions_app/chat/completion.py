"""Reads one streamed completion: its visible text as it grows, and its tool calls."""

import json
import uuid
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

from memories.limits import CONTROL, NAME_CHARS, UNSTORABLE
from memories.models import Agent
from sessions_app.chat.wire import WireMessage
from sessions_app.llm.client import THINKING, ModelFailure, client, failures, model_name
from sessions_app.tools import Tool

# A model that repeats itself without end is stopped here, well within a message's limit.
MOST_CHARS = 100_000
MOST_CALLS = 16
OPENING = "<think>"


@dataclass
class Call:
    id: str = ""
    name: str = ""
    arguments: str = ""

    def as_wire(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


@dataclass
class Completion:
    raw: str = ""
    finish: str = ""
    parts: dict[int, Call] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """Without the model's thinking, or what may be the start of it."""
        text = THINKING.sub("", self.raw).strip()
        head, bracket, tail = text.rpartition("<")
        if not self.finish and bracket and OPENING.startswith(bracket + tail):
            return head.rstrip()
        return text

    @property
    def calls(self) -> list[Call]:
        # The arguments of a call that was cut off could mean something else.
        return [] if self.finish == "length" else list(self.parts.values())[:MOST_CALLS]

    def add(self, chunk: dict[str, Any]) -> None:
        if chunk.get("error"):
            raise ModelFailure("model_error")
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            self.raw += _storable(delta.get("content"))
            for part in delta.get("tool_calls") or []:
                self._add_to_call(part)
            self.finish = choice.get("finish_reason") or self.finish
        if len(self.raw) + sum(len(call.arguments) for call in self.parts.values()) > MOST_CHARS:
            self.finish = "length"

    def _add_to_call(self, part: dict[str, Any]) -> None:
        # Some servers send each call whole, with no index and no id.
        call = self.parts.setdefault(part.get("index", len(self.parts)), Call())
        function = part.get("function") or {}
        call.id = call.id or _name(part.get("id")) or f"call_{uuid.uuid4().hex[:12]}"
        call.name = call.name or _name(function.get("name"))
        call.arguments += _storable(function.get("arguments"))


def stream_completion(
    agent: Agent, messages: Sequence[WireMessage], tools: Sequence[Tool]
) -> Generator[Completion, None, None]:
    """Yield the growing completion at every sign of life. Closing this closes the call."""
    request: dict[str, Any] = {"model": model_name(agent), "messages": messages, "stream": True}
    if tools:
        request["tools"] = [_declaration(tool) for tool in tools]
    completion = Completion()
    with failures(), client().chat.completions.with_streaming_response.create(**request) as reply:
        # The SDK's own reader swallows keep-alive lines, and each is a chance to hang up.
        for line in reply.iter_lines():
            kind, _, data = line.partition(":")
            if kind == "data" and data.strip() == "[DONE]":
                completion.finish = completion.finish or "stop"
            elif kind == "data" and data.strip():
                completion.add(json.loads(data))
            yield completion
            if completion.finish:
                return
    raise ModelFailure("model_cut_off" if completion.raw else "model_bad_reply")


def _declaration(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _storable(text: str | None) -> str:
    return UNSTORABLE.sub("", text or "")


def _name(text: str | None) -> str:
    return CONTROL.sub("", _storable(text)).strip()[:NAME_CHARS]
