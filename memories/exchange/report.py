"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from typing_extensions import TypedDict

from memories.exchange.records import Entry, Skipped

SAMPLE = 200  # As many as the default cap holds.
SOURCE_NAMES = {
    "buzzsite": "a Buzzsite export",
    "markdown": "a Buzzsite Markdown export",
    "list": "a list",
    "csv": "a CSV table",
    "claude": "Claude's export",
    "chatgpt": "ChatGPT's export",
    "open-webui": "Open WebUI's chats",
    "chats": "a record of chats",
    "memory.md": "Markdown notes or rules",
    "xlsx": "an Excel workbook",
    "letta": "a Letta agent file",
    "librechat": "LibreChat's memories",
    "graphiti": "Graphiti's facts",
    "relay": "a Buzz relay",
    "mem0": "JSON records (mem0)",
    "openmemory": "OpenMemory's export",
    "mcp": "an MCP memory graph",
    "buzz": "a Buzz snapshot",
    "buddy": "a Buddy store",
}


class Outcome(StrEnum):
    ADDED = "added"
    KNOWN = "known"
    REVISED = "revised"
    RESTORED = "restored"


class CountsJSON(TypedDict):
    added: int
    known: int
    revised: int
    restored: int


class NotebookCountsJSON(CountsJSON):
    user_id: str | None


class SkippedJSON(TypedDict):
    line: int | None
    where: str
    reason: str


class ImportReportJSON(CountsJSON):
    format: str
    dry_run: bool
    skipped: list[SkippedJSON]
    notebooks: list[NotebookCountsJSON]
    cores: int
    sessions: int
    messages: int
    canvases: int
    files: int
    cap_raised_to: int | None
    notes: list[str]


@dataclass
class Report:
    format: str
    dry_run: bool
    skipped: list[Skipped]
    notes: list[str]
    notebooks: dict[str, Counter[str]] = field(default_factory=dict)
    # The first few memories that change the notebook.
    sample: list[tuple[Outcome, Entry]] = field(default_factory=list)
    cores: int = 0
    sessions: int = 0
    messages: int = 0
    canvases: int = 0
    files: int = 0
    # The first few conversations that are new or have grown: title, date and new messages.
    chats: list[tuple[str, datetime | None, int]] = field(default_factory=list)
    cap_raised_to: int | None = None

    @property
    def source_name(self) -> str:
        return SOURCE_NAMES[self.format]

    @property
    def totals(self) -> CountsJSON:
        return _counts(sum(self.notebooks.values(), Counter()))

    def count(self, outcome: Outcome, entry: Entry) -> None:
        self.notebooks.setdefault(entry.user_id, Counter())[outcome] += 1
        if outcome != Outcome.KNOWN and len(self.sample) < SAMPLE:
            self.sample.append((outcome, entry))

    def as_json(self) -> ImportReportJSON:
        in_order = sorted(self.skipped, key=lambda s: (s.place.within, s.place.line or 0))
        return {
            "format": self.format,
            "dry_run": self.dry_run,
            **self.totals,
            "skipped": [
                {"line": s.place.line, "where": printable(s.place), "reason": printable(s.reason)}
                for s in in_order
            ],
            "notebooks": [
                {"user_id": user_id or None, **_counts(counts)}
                for user_id, counts in self.notebooks.items()
            ],
            "cores": self.cores,
            "sessions": self.sessions,
            "messages": self.messages,
            "canvases": self.canvases,
            "files": self.files,
            "cap_raised_to": self.cap_raised_to,
            "notes": [printable(note) for note in dict.fromkeys(self.notes)],
        }


def _counts(counts: Counter[str]) -> CountsJSON:
    return {
        "added": counts[Outcome.ADDED],
        "known": counts[Outcome.KNOWN],
        "revised": counts[Outcome.REVISED],
        "restored": counts[Outcome.RESTORED],
    }


def printable(value: object) -> str:
    """Names in a source may hold anything, a terminal's escape codes included."""
    return "".join(c if c.isprintable() else "\ufffd" for c in str(value))
