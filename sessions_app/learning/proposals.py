"""Reads a model's proposals, and checks each against the message. A model is never trusted."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memories.models import Kind
from memories.models.memory import folded
from memories.text.terms import terms
from sessions_app.language import Candidate, states_nothing, supersedes
from sessions_app.llm.failures import ModelFailure

MOST_PROPOSALS = 12
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")

SCHEMA = {
    "type": "object",
    "properties": {
        "proposals": {
            "type": "array",
            "maxItems": MOST_PROPOSALS,  # Or a small model may repeat itself until the timeout.
            "items": {
                "type": "object",
                "properties": {
                    # A model writes these in order, so it quotes before it concludes.
                    "evidence": {"type": "string"},
                    "text": {"type": "string"},
                    "kind": {"type": "string", "enum": Kind.values},
                    "action": {"type": "string", "enum": ["add", "revise"]},
                    "id": {"type": ["integer", "null"]},
                },
                "required": ["evidence", "text", "kind", "action", "id"],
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


def read_proposals(reply: str, *, message: str, shown: Sequence[str]) -> Proposals:
    """`shown` is the memories that the model saw, numbered from 1."""
    proposals = Proposals()
    for item in _find_list(reply)[:MOST_PROPOSALS]:
        if fault := _fault(item, message, len(shown)):
            proposals.rejected.append(fault)
            continue
        text, evidence = item["text"].strip(), item["evidence"].strip()
        index = item["id"] - 1 if _revises(item) else None
        old = "" if index is None else shown[index]
        doubt = "" if _is_grounded(text, evidence, message, old) else "doubtful"
        proposals.accepted.append((Candidate(text, item["kind"], evidence, doubt=doubt), index))
    return proposals


def _is_grounded(text: str, evidence: str, message: str, old: str) -> bool:
    """Real evidence can be cited for what it does not say, and a real number for another memory."""
    claimed, known = set(terms(text)), set(terms(old))
    supported = 2 * len(claimed & (set(terms(message)) | known)) >= len(claimed)
    concerns_old = not old or bool(claimed & known) or supersedes(text, old)
    return supported and concerns_old and bool(claimed & set(terms(evidence)))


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
    if not evidence or evidence not in _comparable(message) or states_nothing(evidence, message):
        return "no_evidence"
    number = item.get("id")
    if _revises(item) and not (type(number) is int and 1 <= number <= shown):
        return "unknown_memory"
    return ""


def _revises(item: dict[str, Any]) -> bool:
    """Small models say "revise" of new facts, and then name no memory."""
    return item["action"] == "revise" and item.get("id") is not None


def _comparable(text: str) -> str:
    return folded(text).translate(PLAIN_QUOTES)
