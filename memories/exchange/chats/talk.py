"""A chat as its export has it, and what the readers of all such exports share."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from memories.exchange.records import NOWHERE, Place

TEXT_PARTS = (None, "text", "input_text", "output_text", "audio_transcription")


class Loss(StrEnum):
    BRANCH = "messages on branches that were not kept"
    WORKINGS = "system messages, tool calls and reasoning"
    MEDIA = "pictures, sounds and attached files"
    EMPTY = "conversations without text"
    DATE = "dates that could not be read"


Losses = Counter[Loss]


class Said(NamedTuple):
    role: str
    text: str
    date: object = None
    name: str = ""  # Of a tool, or of the one who speaks.
    by_guest: bool = False


@dataclass
class Talk:
    format: str
    id: str = ""
    title: str = ""
    date: object = None
    user_id: str = ""
    off_record: bool = False
    said: list[Said] = field(default_factory=list)
    place: Place = NOWHERE


def kept_branch(
    parents: Mapping[str, str], leaf: str, losses: Losses, *, newest: Callable[[str], Any]
) -> list[str]:
    """The ids from the root to the leaf or, if the export names none, to the `newest` leaf."""
    if leaf not in parents:
        inner = set(parents.values())
        leaves = [id for id in parents if id not in inner] or list(parents)
        leaf = max(reversed(leaves), key=newest, default="")
    branch: dict[str, None] = {}
    while leaf in parents and leaf not in branch:
        branch[leaf] = None
        leaf = parents[leaf]
    losses[Loss.BRANCH] += len(parents) - len(branch)
    return list(reversed(branch))


def words_in(content: object, losses: Losses) -> str:
    """Content is a text, or a list of parts of which some are text."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict):
            kind = part.get("type") or part.get("content_type")
            if kind in TEXT_PARTS and isinstance(part.get("text"), str) and not part.get("thought"):
                texts.append(part["text"])
            else:
                is_media = any(word in str(kind) for word in ("image", "audio", "file", "document"))
                losses[Loss.MEDIA if is_media else Loss.WORKINGS] += 1
        else:
            texts.append(word(part))
    return "\n\n".join(filter(str.strip, texts))


def word(value: object) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def keyword(value: object) -> str:
    """A role, however it was typed."""
    return unicodedata.normalize("NFKC", word(value)).strip().strip(".:*").lower()


def number(value: object) -> float:
    return value if isinstance(value, int | float) else 0
