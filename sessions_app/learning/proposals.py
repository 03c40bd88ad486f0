"""Reads a model's proposals, and checks each against the message. A model is never trusted."""

import json
from dataclasses import dataclass, field
from typing import Any

from memories.models import Kind
from memories.models.memory import folded
from memories.recall.terms import terms
from sessions_app.language_model import ModelFailure
from sessions_app.learning.reading import Candidate

MOST_PROPOSALS = 20
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")

SCHEMA = {
    "type": "object",
    "properties": {
        "proposals": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "action": {"type": "string", "enum": ["add", "revise"]},
                    "id": {"type": ["integer", "null"]},
                    "kind": {"type": "string", "enum": Kind.values},
                    "text": {"type": "string"},
                    "evidence": {"type": "string"},
                },
                "required": ["action", "id", "kind", "text", "evidence"],
                "additionalProperties": False,
            },
        }
    },
    "required": ["proposals"],
    "additionalProperties": False,
}


@dataclass
class Proposals:
    # Each with the index of the shown memory that it revises, if any.
    accepted: list[tuple[Candidate, int | None]] = field(default_factory=list)
    # Why each of the others was turned down.
    rejected: list[str] = field(default_factory=list)


def read_proposals(reply: str, *, message: str, shown: int) -> Proposals:
    """`shown` is how many memories the model saw, numbered from 1."""
    proposals = Proposals()
    for item in _find_list(reply)[:MOST_PROPOSALS]:
        if fault := _fault(item, message, shown):
            proposals.rejected.append(fault)
            continue
        text, evidence = item["text"].strip(), item["evidence"].strip()
        # Real evidence can still be cited for something that it does not say.
        claimed = set(terms(text))
        grounded = 2 * len(claimed & set(terms(message))) >= len(claimed) or item["action"] != "add"
        grounded &= bool(claimed & set(terms(evidence)))
        candidate = Candidate(text, item["kind"], evidence, doubt="" if grounded else "doubtful")
        proposals.accepted.append(
            (candidate, item["id"] - 1 if item["action"] == "revise" else None)
        )
    return proposals


def _find_list(reply: str) -> list[Any]:
    """Models wrap their JSON in sentences and fences, and a fact may hold a fence of its own."""
    decoder, start = json.JSONDecoder(strict=False), -1
    for _ in range(50):
        if (start := reply.find("{", start + 1)) < 0:
            break
        try:
            value, _ = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("proposals"), list):
            return value["proposals"]
    raise ModelFailure("model_bad_reply")


def _fault(item: Any, message: str, shown: int) -> str:
    if not (
        isinstance(item, dict)
        and item.get("action") in ("add", "revise")
        and item.get("kind") in Kind.values
        and all(isinstance(item.get(name), str) for name in ("text", "evidence"))
    ):
        return "malformed"
    evidence = _comparable(item["evidence"]).strip(" .")
    if not evidence or evidence not in _comparable(message):
        return "no_evidence"
    number = item.get("id")
    if item["action"] == "revise" and not (type(number) is int and 1 <= number <= shown):
        return "unknown_memory"
    return ""


def _comparable(text: str) -> str:
    return folded(text).translate(PLAIN_QUOTES)
