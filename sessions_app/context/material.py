"""All that could go into one prompt, as plain values."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from uuid import UUID

from sessions_app.recall.passages import Passage


@dataclass(frozen=True)
class MemoryLine:
    id: UUID
    version: int
    text: str
    day: date
    why: str
    score: float | None = None
    # It is probably outdated, and is shown only after this newer one.
    after: UUID | None = None


@dataclass(frozen=True)
class Document:
    text: str
    version: int


@dataclass(frozen=True)
class Line:
    """A message, as far as this turn may see it."""

    id: UUID
    role: str
    content: str
    speaker: str = ""
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Brought:
    """What comes with a request to /v1, whose client makes a prompt of its own."""

    # The texts of its messages, if they include earlier turns.
    history: Collection[str] = ()
    # The reply to the turn's memory command.
    outcome: str = ""
    # The names of the tools that it offers.
    tools: Collection[str] = ()

    def offers(self, tool: str) -> bool:
        """Clients put an MCP server's name before or after a tool's."""
        return any(tool in name for name in self.tools)


@dataclass
class Material:
    instructions: str = ""
    session_model: str = ""
    others_reading: bool = False
    core: Document | None = None
    nudge_for_core: bool = False
    # The tools that can fetch more.
    look_up_with: tuple[str, ...] = ("search_channels",)
    # What changes goes in the last user message, and not in the system text.
    beside_turn: bool = False
    # Both best first. A memory may be in both, and is then shown once.
    standing: list[MemoryLine] = field(default_factory=list)
    relevant: list[MemoryLine] = field(default_factory=list)
    # Private ones that matched. They never enter the prompt.
    held_back: list[MemoryLine] = field(default_factory=list)
    # Best first.
    passages: list[Passage] = field(default_factory=list)
    # The speaker id of the notebook's person.
    person: str = ""
    # The turn makes sense only after those before it.
    follow_up: bool = False
    canvas: Document | None = None
    summary: str = ""
    task: str = ""
    # The message that the turn's thread hangs from, with its author.
    thread_start: str = ""
    siblings: str = ""
    outcome: str = ""
    # Oldest first. The last one is the turn being answered, if that is still open.
    runs: list[list[Line]] = field(default_factory=list)
