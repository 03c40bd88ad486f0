"""What a reader is given, and what it proposes to remember."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID


@dataclass(frozen=True)
class Turn:
    """An earlier message, or the words of one that explain a later one."""

    role: str  # "user" is the person who speaks now, and "assistant" is the agent.
    text: str
    id: UUID | None = None


@dataclass(frozen=True)
class Candidate:
    text: str
    kind: str  # "fact", "preference", "mapping" or "instruction"
    evidence: str  # An exact substring of the message it was read from.
    key: str = ""
    app: str = ""
    doubt: str = ""  # "doubtful" and "order_like" wait for review.
    faint: bool = False  # Its doubt is only that it may not last, which changing a memory settles.
    channel_only: bool = False
    only_revises: bool = False  # Worth keeping only as a new value for something already known.
    cites: tuple[Turn, ...] = ()  # The question that it answers, or the name behind its pronoun.
    is_answer: bool = False
    expires_at: datetime | None = None
    ends: bool = False  # It says that something is over: "We sold the van".
