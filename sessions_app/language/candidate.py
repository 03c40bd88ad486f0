"""What a reader proposes to remember."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    text: str
    kind: str  # "fact", "preference", "mapping" or "instruction"
    evidence: str  # An exact substring of the message it was read from.
    key: str = ""
    app: str = ""
    doubt: str = ""  # "doubtful" and "order_like" wait for review.
    channel_only: bool = False
    only_revises: bool = False  # Worth keeping only as a new value for something already known.
