"""Gathers a model's answer, whether it comes whole or in chunks. Only the first choice is kept."""

import re
import uuid
from dataclasses import dataclass, field
from typing import Any

from memories.limits import CONTROL, NAME_CHARS, UNSTORABLE
from sessions_app.llm.failures import ModelFailure
from sessions_app.llm.tool_calls import ToolCall

OPENING, CLOSING = "<think>", "</think>"
# An answer that speaks of the tag has opened it, or has a space or a quote before it.
MENTION = re.compile(rf"{OPENING}|\S[ \t]+\Z|[`'\"“‘(]\Z")
STOPPED = {"length": "model_cut_off", "content_filter": "model_filtered"}


@dataclass
class Completion:
    raw: str = ""
    reasoning: str = ""
    finish: str = ""
    _calls: list[dict[str, Any]] = field(default_factory=list)
    _at_index: dict[int | None, dict[str, Any]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """Without the model's thinking, or what may be the start of it."""
        text = without_thinking(self.raw)
        return "" if not self.finish and OPENING.startswith(text) else text

    @property
    def calls(self) -> list[ToolCall]:
        # The arguments of a call that was cut off could mean something else.
        return [] if self.finish in STOPPED else [ToolCall.read(call) for call in self._calls]

    def check(self) -> None:
        """Raise unless it is a whole answer in words."""
        if self.finish in STOPPED or not self.text:
            raise ModelFailure(STOPPED.get(self.finish, "model_empty_reply"))

    def add(self, reply: Any) -> None:
        """Take in a completion, or one chunk of it."""
        if reply.get("error"):
            raise ModelFailure("model_error", told=reply)
        for choice in reply.get("choices") or ():
            if choice.get("index"):
                continue
            said = choice.get("delta") or choice.get("message") or {}
            self.raw += words_in(said.get("content") or said.get("refusal"))
            self.reasoning += words_in(said.get("reasoning_content"))
            for piece in said.get("tool_calls") or ():
                self._add_to_call(piece, is_whole=not choice.get("delta"))
            self.finish = choice.get("finish_reason") or self.finish

    def _add_to_call(self, piece: dict[str, Any], *, is_whole: bool) -> None:
        kind = "custom" if piece.get("custom") else "function"
        given, index, id = piece.get(kind) or {}, piece.get("index"), _name(piece.get("id"))
        call = self._at_index.get(index)
        if is_whole or call is None or _is_another(ToolCall.read(call), id, given):
            call = {"id": id or f"call_{uuid.uuid4().hex[:12]}", "type": kind}
            self._calls.append(call)
        self._at_index[index] = self._at_index[None] = call
        tool = call.setdefault(kind, {})
        tool["name"] = tool.get("name") or _name(given.get("name"))
        part = "input" if kind == "custom" else "arguments"
        tool[part] = tool.get(part, "") + words_in(given.get(part))
        call |= {n: value for n, value in piece.items() if value and n not in (*call, "index")}


def _is_another(call: ToolCall, id: str, given: dict[str, Any]) -> bool:
    """Some servers give parallel calls one index, or none, and some give them no id either."""
    if not (given.get("name") and call.name):
        return False
    starts_anew = call.arguments.endswith("}") and words_in(given.get("arguments"))[:1] == "{"
    return id != call.id if id else starts_anew or _name(given["name"]) != call.name


def without_thinking(text: str) -> str:
    """Some servers leave out the opening tag, having put it in the prompt."""
    before, closed, after = text.partition(CLOSING)
    if before.lstrip().startswith(OPENING):
        return after.strip()
    is_answer = not closed or MENTION.search(before) or before.count("```") % 2
    return (text if is_answer else after).strip()


def words_in(content: Any) -> str:
    """A string, or the text among a list of parts."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return UNSTORABLE.sub("", content or "")


def _name(text: str | None) -> str:
    return CONTROL.sub("", words_in(text)).strip()[:NAME_CHARS]
