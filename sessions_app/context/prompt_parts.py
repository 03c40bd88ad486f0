"""The parts of a prompt. Each can say how much of itself fits in a number of tokens.

Stored text goes between tags. Anything in it that looks like one of those tags, or like a chat
template's control token, is defused, so it cannot close its section or open another.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any
from uuid import UUID

from sessions_app.context.material import Line, MemoryLine
from sessions_app.llm.tokens import count_tokens, cut_to

TAGS = (
    *("instructions", "session_model", "core", "standing_memories", "relevant_memories"),
    *("canvas", "summary", "task_note", "other_sessions", "looking_up", "tool_result", "system"),
    *("audience", "passages", "thread_start", "outcome"),
)
LOOKALIKE = re.compile(rf"<(?=\||[\s/]{{0,20}}(?:{'|'.join(TAGS)})\b)", re.IGNORECASE)
# What a chat template adds round each message.
MESSAGE_TOKENS = 4
# A stump shorter than this says nothing.
FEWEST_TOKENS = 8
# Rather than cut the messages of several runs to less than this, the oldest run is left out.
SHORTEST_REPLAY = 24
# The latest run, and what people said, may be so many times as long as other messages.
LATEST, ASKED = 3, 2
OUTDATED = "Probably outdated by a newer memory above: "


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
    # Those that the prompt holds already.
    shown: Collection[UUID] = ()

    def fit(self, tokens: int) -> Fitted:
        room = tokens - count_tokens(tagged(self.tag, ""))
        kept, rows, uncut = [], [], True
        shown = {None, *self.shown}
        for line in self.lines:
            text, mark = cut_to(line.text, self.most_each), OUTDATED if line.after else ""
            # Indented, so that a line break in one cannot start what looks like another.
            row = f"- [{line.day}] {mark}" + "\n  ".join(defuse(text).splitlines())
            if text and line.after in shown and (cost := count_tokens(row + "\n")) <= room:
                room -= cost
                uncut &= text == line.text
                shown.add(line.id)
                kept.append(line)
                rows.append(row)
        if not kept:
            return Fitted()
        text = tagged(self.tag, "\n".join(rows))
        return Fitted(text, count_tokens(text), uncut and len(kept) == len(self.lines), kept)


@dataclass(frozen=True)
class Runs:
    runs: Sequence[Sequence[Line]]

    def fit(self, tokens: int) -> Fitted:
        """Long messages are cut before any run is lost. The latest is squeezed rather than lost."""
        kept = next(filter(None, (self._levelled(n, tokens) for n in self._counts(tokens))), None)
        kept = kept or _squeezed(self.runs[-1], tokens)
        whole = kept == [line for run in self.runs for line in run]
        return Fitted(tokens=_cost(kept), whole=whole, kept=kept)

    def _counts(self, tokens: int) -> range:
        """How many of the latest runs might fit, most first."""
        least = accumulate(_cost(_shortened(run, SHORTEST_REPLAY)) for run in reversed(self.runs))
        return range(sum(cost <= tokens for cost in least), 0, -1)

    def _levelled(self, count: int, tokens: int) -> list[Line]:
        """The latest runs, with each message cut to the highest level at which all of them fit."""
        lines = [line for run in self.runs[-count:] for line in run]
        last_answer = max((at for at, m in enumerate(lines) if m.role != "user"), default=0)
        weights = [
            LATEST if at >= last_answer else ASKED if line.role == "user" else 1
            for at, line in enumerate(lines)
        ]
        sizes = [count_tokens(line.content[: 4 * tokens + 4]) for line in lines]
        room = tokens - _cost(_shortened(lines, 0))

        def spent(level: int) -> int:
            return sum(min(size, level * w) for size, w in zip(sizes, weights, strict=True))

        level = bisect_right(range(tokens + 1), room, key=spent) - 1
        if level < SHORTEST_REPLAY and spent(level) < sum(sizes):
            return []
        return [
            replace(line, content=cut_to(line.content, level * weight))
            for line, weight in zip(lines, weights, strict=True)
        ]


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
