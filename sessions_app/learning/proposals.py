"""Reads a model's proposals, and checks each against the messages. A model is never trusted."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memories.models import Kind
from memories.models.memory import folded
from memories.text.credentials import MASK
from memories.text.sentences import sentences
from memories.text.terms import terms
from sessions_app.language.candidate import Candidate, Turn
from sessions_app.language.gates import states_nothing
from sessions_app.language.revisions import Change, compare
from sessions_app.llm.failures import ModelFailure

MOST_PROPOSALS = 30
ANSWER_WORDS = 6
ACTIONS = {"add": Change.NONE, "revise": Change.SURE, "outdate": Change.LIKELY}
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
                    "message": {"type": "integer"},
                    "evidence": {"type": "string"},
                    "text": {"type": "string"},
                    "kind": {"type": "string", "enum": Kind.values},
                    "action": {"type": "string", "enum": [*ACTIONS]},
                    "id": {"type": ["integer", "null"]},
                },
                "required": ["message", "evidence", "text", "kind", "action", "id"],
                "additionalProperties": False,
            },
        }
    },
    "required": ["proposals"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Heard:
    """One message as the model is shown it, with the turns just before."""

    words: str
    before: Sequence[Turn] = ()


@dataclass(frozen=True)
class Proposal:
    # Indexes of the message that it quotes, and of the shown memory that it replaces.
    message: int
    memory: int | None
    change: Change
    candidate: Candidate


def read_proposals(
    reply: str, *, heard: Sequence[Heard], shown: Sequence[str]
) -> tuple[list[Proposal], list[str]]:
    """Those that pass, and why each of the others does not. The model counts from 1."""
    accepted, rejected = [], []
    for item in _find_list(reply)[:MOST_PROPOSALS]:
        at = _quoted(item, heard) if _is_well_formed(item) else None
        if at is None:
            rejected.append("no_evidence" if _is_well_formed(item) else "malformed")
        elif MASK in item["text"]:
            rejected.append("credential")
        elif _replaces(item) and not (type(item["id"]) is int and 1 <= item["id"] <= len(shown)):
            rejected.append("unknown_memory")
        else:
            index = item["id"] - 1 if _replaces(item) else None
            candidate = _checked(item, heard[at], "" if index is None else shown[index])
            accepted.append(Proposal(at, index, ACTIONS[item["action"]], candidate))
    return accepted, rejected


def _quoted(item: dict[str, Any], heard: Sequence[Heard]) -> int | None:
    """Several messages may hold a "yes", and the model's number for one may be wrong."""
    evidence = _comparable(item["evidence"]).strip(" .")
    holders = [
        at
        for at, each in enumerate(heard)
        if evidence and evidence in _comparable(each.words)
        if not states_nothing(evidence, each.words)
    ]
    return next((at for at in holders if at + 1 == item.get("message")), next(iter(holders), None))


def _checked(item: dict[str, Any], heard: Heard, old: str) -> Candidate:
    """Real evidence can be cited for what it does not say, and a real number for another memory."""
    text, evidence = item["text"].strip(), item["evidence"].strip()
    claimed, known = set(terms(text)), set(terms(old))
    missing, cites = claimed - set(terms(heard.words)) - known, []
    for turn in _explanations(heard):
        if supplied := missing.intersection(terms(turn.text)):
            missing -= supplied
            cites.append(turn)
    is_answer = len(heard.words.split()) <= ANSWER_WORDS and any(
        turn.role == "assistant" and turn.id == heard.before[-1].id for turn in cites
    )
    is_quoted = is_answer or not claimed.isdisjoint(terms(evidence))
    concerns_old = not old or bool(claimed & known) or compare(text, old)
    is_grounded = 2 * len(missing) <= len(claimed) and is_quoted and concerns_old
    doubt = "" if is_grounded else "doubtful"
    return Candidate(text, item["kind"], evidence, doubt=doubt, cites=tuple(cites))


def _explanations(heard: Heard) -> Iterator[Turn]:
    """Sentences, latest first. The assistant may ask, but what it states is never a source."""
    for turn in reversed(heard.before):
        for start, end in sentences(turn.text):
            sentence = turn.text[start:end].strip()
            if turn.role == "user" or sentence.endswith("?"):
                yield replace(turn, text=sentence)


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


def _is_well_formed(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and all(isinstance(item.get(name), str) for name in ("action", "text", "evidence"))
        and item["action"] in ACTIONS
        and item.get("kind") in Kind.values
    )


def _replaces(item: dict[str, Any]) -> bool:
    """Small models say "revise" of new facts, and then name no memory."""
    return item["action"] != "add" and item.get("id") is not None


def _comparable(text: str) -> str:
    return folded(text).translate(PLAIN_QUOTES)
