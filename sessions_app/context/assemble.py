"""Fits a turn's material into a budget of tokens."""

from dataclasses import dataclass
from typing import Any

from sessions_app.context.material import Line, Material, MemoryLine
from sessions_app.context.parts import Fitted, Memories, Part, Runs, Text
from sessions_app.prompts import prompt

# What each part is sure of when all are long, most needed first. They then grow in step.
SHARES = {
    "instructions": 0.14,
    "audience": 0.1,
    "relevant_memories": 0.18,
    "history": 0.18,
    "session_model": 0.13,
    "core": 0.14,
    "looking_up": 0.07,
    "task_note": 0.04,
    "canvas": 0.05,
    "summary": 0.05,
    "other_sessions": 0.02,
}
GROWTH = (1, 2, 4, 50)
ORDER = (
    *("instructions", "audience", "session_model", "core", "standing_memories"),
    *("relevant_memories", "canvas", "summary", "task_note", "other_sessions", "looking_up"),
)


@dataclass(frozen=True)
class Prompt:
    system: str
    history: list[Line]
    memories: list[MemoryLine]
    left_out: list[MemoryLine]
    held_back: list[MemoryLine]
    tokens: int
    # For the trace, so it holds no text.
    sections: dict[str, dict[str, Any]]


def assemble(material: Material, budget: int) -> Prompt:
    most_each = budget // 4
    fitted: dict[str, Fitted] = {}
    if material.standing:
        standing = Memories("standing_memories", material.standing, most_each)
        fitted["standing_memories"] = standing.fit(budget // 3)
    chosen: list[MemoryLine] = list(fitted.get("standing_memories", Fitted()).kept)
    shown = {line.id for line in chosen}
    relevant = [line for line in material.relevant if line.id not in shown]

    room = budget - sum(part.tokens for part in fitted.values())
    fitted |= _share_out(_parts(material, relevant, most_each), room)

    chosen += fitted.get("relevant_memories", Fitted()).kept
    shown = {line.id for line in chosen}
    left_out = {line.id: line for line in (*relevant, *material.standing) if line.id not in shown}
    history = list(fitted.get("history", Fitted()).kept)
    return Prompt(
        system="".join(fitted[name].text for name in ORDER if name in fitted).rstrip(),
        history=history,
        memories=chosen,
        left_out=list(left_out.values()),
        held_back=material.held_back,
        tokens=sum(part.tokens for part in fitted.values()),
        sections=_sections(material, fitted, history, given=len(chosen), left_out=len(left_out)),
    )


def _parts(material: Material, relevant: list[MemoryLine], most_each: int) -> dict[str, Part]:
    texts = {
        "instructions": material.instructions,
        "core": material.core.text if material.core else "",
        "canvas": material.canvas.text if material.canvas else "",
        "summary": material.summary,
        "task_note": material.task,
        "other_sessions": material.siblings,
    }
    ours = {
        "audience": prompt("audience") if material.others_reading else "",
        "session_model": material.session_model and prompt(material.session_model),
        "core": prompt("no_core") if material.nudge_for_core else "",
        "looking_up": prompt("looking_up"),
    }
    parts: dict[str, Part] = {}
    parts |= {tag: Text(tag, text, cuttable=False) for tag, text in ours.items() if text}
    parts |= {tag: Text(tag, text) for tag, text in texts.items() if text.strip()}
    if relevant:
        parts["relevant_memories"] = Memories("relevant_memories", relevant, most_each)
    if material.runs:
        parts["history"] = Runs(material.runs, most_each * 2)
    return parts


def _share_out(parts: dict[str, Part], room: int) -> dict[str, Fitted]:
    fitted = {name: Fitted() for name in SHARES if name in parts}
    free = room
    for factor in GROWTH:
        for name, before in fitted.items():
            if not before.whole:
                allowance = min(before.tokens + free, int(room * SHARES[name] * factor))
                fitted[name] = parts[name].fit(allowance)
                free -= fitted[name].tokens - before.tokens
    return fitted


def _sections(
    material: Material, fitted: dict[str, Fitted], history: list[Line], *, given: int, left_out: int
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
        offered = sum(map(len, material.runs))
        sections["history"]["messages"] = [str(line.id) for line in history]
        sections["history"]["left_out"] = offered - len(history)
    sections["memories"] = {"given": given, "left_out": left_out}
    return sections
