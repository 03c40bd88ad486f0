"""Fits a turn's material into a budget of tokens.

What stays the same from turn to turn is fitted first and by itself, so that it really does, and a
model server can cache it. The rest share what is left.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sessions_app.context.material import Line, Material, MemoryLine
from sessions_app.context.prompt_parts import Fitted, Memories, Runs, Text
from sessions_app.context.quoting import Passages, summary_beside
from sessions_app.llm.prompts import prompt
from sessions_app.recall.passages import Passage

Fit = Callable[[int], Fitted]
Shares = Mapping[str, tuple[float, ...]]

MOST_STABLE = 0.75
MOST_STANDING = 1 / 3
# The share of its room that each part may reach in each round, most needed first.
STABLE: Shares = {
    "instructions": (0.3, 0.5, 1),
    "audience": (0.2, 1, 1),
    "session_model": (0.25, 0.5, 1),
    "core": (0.3, 0.5, 1),
    "looking_up": (0.15, 0.3, 1),
}
TURN: Shares = {
    "outcome": (0.8, 0.8, 1, 1),
    "relevant_memories": (0.2, 0.2, 0.5, 1),
    "history": (0.18, 0.18, 0.6, 1),
    "thread_start": (0.25, 0.3, 0.5, 1),
    "task_note": (0.06, 0.12, 0.4, 1),
    "canvas": (0.08, 0.2, 0.5, 1),
    "summary": (0, 0.05, 0.3, 1),
    "passages": (0, 0.85, 0.85, 1),
    "other_sessions": (0.03, 0.03, 0.1, 1),
}
# "Make it shorter" is about what was just said.
FOLLOW_UP: Shares = {**TURN, "history": (0.3, 0.65, 0.8, 1)}
STABLE_ORDER = (
    *("instructions", "audience", "session_model", "looking_up", "core", "standing_memories"),
)
TURN_ORDER = (
    *("relevant_memories", "canvas", "summary", "passages", "task_note", "other_sessions"),
    *("thread_start", "outcome"),
)


@dataclass(frozen=True)
class Prompt:
    system_stable: str
    system_turn: str
    history: list[Line]
    memories: list[MemoryLine]
    left_out: list[MemoryLine]
    held_back: list[MemoryLine]
    passages: list[Passage]
    tokens: int
    # For the trace, so it holds no text.
    sections: dict[str, dict[str, Any]]

    @property
    def system(self) -> str:
        return "\n\n".join(filter(None, (self.system_stable, self.system_turn)))


def assemble(material: Material, budget: int) -> Prompt:
    most_each = budget // 4
    fitted: dict[str, Fitted] = {}
    if material.standing:
        standing = Memories("standing_memories", material.standing, most_each)
        fitted["standing_memories"] = standing.fit(int(budget * MOST_STANDING))
    _share_out(fitted, _stable_parts(material), STABLE, int(budget * MOST_STABLE) - _spent(fitted))

    shown = {line.id for line in _kept(fitted, "standing_memories")}
    relevant = [line for line in material.relevant if line.id not in shown]
    parts = _turn_parts(material, relevant, fitted, most_each)
    _share_out(fitted, parts, FOLLOW_UP if material.follow_up else TURN, budget - _spent(fitted))
    # What the other parts have gained since these were fitted may repeat them.
    _refit(fitted, parts, "passages", budget)
    _drop_quoted_memories(fitted, most_each)
    _refit(fitted, parts, "summary", budget)

    chosen = _kept(fitted, "standing_memories") + _kept(fitted, "relevant_memories")
    shown = {line.id for line in chosen}
    left_out = {line.id: line for line in (*relevant, *material.standing) if line.id not in shown}
    return Prompt(
        system_stable="".join(fitted[n].text for n in STABLE_ORDER if n in fitted).rstrip(),
        system_turn="".join(fitted[n].text for n in TURN_ORDER if n in fitted).rstrip(),
        history=_kept(fitted, "history"),
        memories=chosen,
        left_out=list(left_out.values()),
        held_back=material.held_back,
        passages=_kept(fitted, "passages"),
        tokens=_spent(fitted),
        sections=_sections(material, fitted, given=len(chosen), left_out=len(left_out)),
    )


def _stable_parts(material: Material) -> dict[str, Fit]:
    ours = {
        "audience": prompt("audience") if material.others_reading else "",
        "session_model": material.session_model and prompt(material.session_model),
        "core": prompt("no_core") if material.nudge_for_core else "",
        "looking_up": " ".join(_on_stored_text(material)),
    }
    theirs = {"instructions": material.instructions, "core": material.core and material.core.text}
    parts = {tag: Text(tag, text, cuttable=False) for tag, text in ours.items() if text}
    parts |= {tag: Text(tag, text) for tag, text in theirs.items() if text and text.strip()}
    return {tag: part.fit for tag, part in parts.items()}


def _on_stored_text(material: Material) -> Iterator[str]:
    if material.beside_turn:
        yield prompt("beside_turn")
    yield prompt("stored_text")
    if material.look_up_with:
        yield prompt("looking_up").format(tools=" or ".join(material.look_up_with))


def _turn_parts(
    material: Material, relevant: list[MemoryLine], fitted: dict[str, Fitted], most_each: int
) -> dict[str, Fit]:
    texts = {
        "canvas": material.canvas.text if material.canvas else "",
        "task_note": material.task,
        "thread_start": material.thread_start,
        "other_sessions": material.siblings,
        "outcome": material.outcome and f"{prompt('outcome')}\n{material.outcome}",
    }
    parts: dict[str, Fit] = {
        tag: Text(tag, text).fit for tag, text in texts.items() if text.strip()
    }
    if relevant:
        parts["relevant_memories"] = _relevant(relevant, fitted, most_each).fit
    if material.runs:
        parts["history"] = Runs(material.runs).fit
    if material.passages:
        passages = Passages(material.passages, material.person)
        parts["passages"] = lambda tokens: passages.fit(
            tokens, list(_said(fitted)), _texts(fitted, "relevant_memories")
        )
    if material.summary.strip():
        parts["summary"] = lambda tokens: summary_beside(
            material.summary, [*_said(fitted), *_texts(fitted, "relevant_memories", "passages")]
        ).fit(tokens)
    return parts


def _relevant(lines: list[MemoryLine], fitted: dict[str, Fitted], most_each: int) -> Memories:
    standing = [line.id for line in _kept(fitted, "standing_memories")]
    return Memories("relevant_memories", lines, most_each, standing)


def _share_out(fitted: dict[str, Fitted], parts: dict[str, Fit], shares: Shares, room: int) -> None:
    names = [name for name in shares if name in parts]
    fitted |= dict.fromkeys(names, Fitted())
    free, offered = room, dict.fromkeys(names, 0)
    for round in zip(*(shares[name] for name in names), strict=True):
        for name, share in zip(names, round, strict=True):
            before = fitted[name]
            allowance = min(before.tokens + free, int(room * share))
            if not before.whole and allowance > offered[name]:
                fitted[name], offered[name] = parts[name](allowance), allowance
                free -= fitted[name].tokens - before.tokens


def _refit(fitted: dict[str, Fitted], parts: dict[str, Fit], name: str, budget: int) -> None:
    if name in parts:
        fitted[name] = parts[name](fitted[name].tokens + budget - _spent(fitted))


def _drop_quoted_memories(fitted: dict[str, Fitted], most_each: int) -> None:
    """They still count as given, since the prompt holds their words."""
    quoted, lines = "\n".join(_texts(fitted, "passages")), _kept(fitted, "relevant_memories")
    paired = {pk for line in lines if line.after for pk in (line.id, line.after)}
    rest = [line for line in lines if line.id in paired or line.text not in quoted]
    if len(rest) < len(lines):
        before = fitted["relevant_memories"]
        after = _relevant(rest, fitted, most_each).fit(before.tokens)
        fitted["relevant_memories"] = replace(before, text=after.text, tokens=after.tokens)


def _said(fitted: dict[str, Fitted]) -> Iterator[str]:
    yield from (line.content for line in _kept(fitted, "history") if line.role != "tool")
    yield from _texts(fitted, "standing_memories")
    yield from (fitted[name].text for name in ("core", "canvas") if name in fitted)


def _texts(fitted: dict[str, Fitted], *names: str) -> list[str]:
    return [each.text for name in names for each in _kept(fitted, name)]


def _kept(fitted: dict[str, Fitted], name: str) -> list[Any]:
    return list(fitted[name].kept) if name in fitted else []


def _spent(fitted: dict[str, Fitted]) -> int:
    return sum(part.tokens for part in fitted.values())


def _sections(
    material: Material, fitted: dict[str, Fitted], *, given: int, left_out: int
) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {
        name: {"fate": part.fate, "tokens": part.tokens} for name, part in fitted.items()
    }
    for name, document in (("core", material.core), ("canvas", material.canvas)):
        if document and document.text.strip():
            sections[name]["version"] = document.version
        else:
            sections.pop(name, None)
    if "history" in sections:
        history = _kept(fitted, "history")
        sections["history"]["messages"] = [str(line.id) for line in history]
        sections["history"]["left_out"] = sum(map(len, material.runs)) - len(history)
    if "passages" in sections:
        sections["passages"]["places"] = [
            [str(p.message), *p.span, round(p.score, 3)] for p in _kept(fitted, "passages")
        ]
    sections["memories"] = {"given": given, "left_out": left_out}
    return sections
