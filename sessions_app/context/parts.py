"""The parts of a prompt. Each can say how much of itself fits in a number of tokens.

Stored text goes between tags. Anything in it that looks like one of those tags, or like a chat
template's control token, is defused, so it cannot close its section or open another.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from sessions_app.context.material import Line, MemoryLine
from sessions_app.context.tokens import count_tokens, cut_to

TAGS = (
    *("instructions", "session_model", "core", "standing_memories", "relevant_memories"),
    *("canvas", "summary", "task_note", "other_sessions", "looking_up", "tool_result", "system"),
    "audience",
)
LOOKALIKE = re.compile(rf"<(?=\||[\s/]{{0,20}}(?:{'|'.join(TAGS)})\b)", re.IGNORECASE)
# What a chat template adds round each message.
MESSAGE_TOKENS = 4
# A stump shorter than this says nothing.
FEWEST_TOKENS = 8


def defuse(text: str) -> str:
    return LOOKALIKE.sub("&lt;", text)


def tagged(tag: str, body: str) -> str:
    return f"<{tag}>\n{body}\n</{tag}>\n\n"


@dataclass(frozen=True)
class Fitted:
    text: str = ""
    tokens: int = 0
    whole: bool = False
    kept: Sequence[Any] = field(default_factory=tuple)

    @property
    def fate(self) -> str:
        return "whole" if self.whole else "cut" if self.tokens else "left_out"


class Part(Protocol):
    def fit(self, tokens: int) -> Fitted: ...


@dataclass(frozen=True)
class Text:
    tag: str
    text: str
    # Our own statements are given whole or not at all.
    cuttable: bool = True

    def fit(self, tokens: int) -> Fitted:
        room = tokens - count_tokens(tagged(self.tag, ""))
        start = cut_to(self.text, room)
        body = cut_to(defused := defuse(start), room)
        whole = start == self.text and body == defused
        if not body or not (whole or (self.cuttable and room >= FEWEST_TOKENS)):
            return Fitted()
        text = tagged(self.tag, body)
        return Fitted(text, count_tokens(text), whole)


@dataclass(frozen=True)
class Memories:
    tag: str
    lines: Sequence[MemoryLine]
    # So that one long memory cannot push out all the others.
    most_each: int

    def fit(self, tokens: int) -> Fitted:
        room = tokens - count_tokens(tagged(self.tag, ""))
        kept, rows, uncut = [], [], True
        for line in self.lines:
            text = cut_to(line.text, self.most_each)
            # Indented, so that a line break in one cannot start what looks like another.
            row = f"- [{line.day}] " + "\n  ".join(defuse(text).splitlines())
            if text and (cost := count_tokens(row + "\n")) <= room:
                room -= cost
                uncut &= text == line.text
                kept.append(line)
                rows.append(row)
        if not kept:
            return Fitted()
        text = tagged(self.tag, "\n".join(rows))
        return Fitted(text, count_tokens(text), uncut and len(kept) == len(self.lines), kept)


@dataclass(frozen=True)
class Runs:
    runs: Sequence[Sequence[Line]]
    most_each: int

    def fit(self, tokens: int) -> Fitted:
        """Whole runs, latest first. The latest is squeezed rather than lost."""
        kept: list[Line] = []
        spent = 0
        for run in reversed(self.runs):
            lines = _shortened(run, self.most_each)
            if not kept and _cost(lines) > tokens:
                lines = _squeezed(run, tokens)
            if not lines or spent + _cost(lines) > tokens:
                break
            kept[:0] = lines
            spent += _cost(lines)
        whole = kept == [line for run in self.runs for line in run]
        return Fitted(tokens=spent, whole=whole, kept=kept)


def _shortened(run: Sequence[Line], most_each: int) -> list[Line]:
    return [replace(line, content=cut_to(line.content, most_each)) for line in run]


def _squeezed(run: Sequence[Line], tokens: int) -> list[Line]:
    """Cut its messages evenly or, if that is not enough, keep only what was said."""
    spoken = [replace(line, details={}) for line in run if line.role != "tool" and line.content]
    for lines in (run, spoken, spoken[:1]):
        room = (tokens - _cost(_shortened(lines, 0))) // max(len(lines), 1)
        if room >= FEWEST_TOKENS:
            return _shortened(lines, room)
    return []


def _cost(lines: Sequence[Line]) -> int:
    return sum(
        MESSAGE_TOKENS
        + count_tokens(line.speaker)
        + count_tokens(line.content)
        + (count_tokens(json.dumps(line.details, ensure_ascii=False)) if line.details else 0)
        for line in lines
    )
