"""What the server answers. Fields that a later server adds are ignored."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from types import UnionType
from typing import Any, Self, dataclass_transform, get_args, get_origin

from buzzsite.client.tool_calls import paired


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Record:
    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True)

    @classmethod
    def read(cls, json: dict[str, Any]) -> Self:
        known = [each for each in fields(cls) if each.name in json]  # type: ignore[arg-type]
        return cls(**{each.name: _typed(json[each.name], each.type) for each in known})


def _typed(value: Any, kind: Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, UnionType):
        return _typed(value, get_args(kind)[0])
    if get_origin(kind) is list:
        return [_typed(item, get_args(kind)[0]) for item in value]
    if kind is datetime:
        return datetime.fromisoformat(value)
    return kind.read(value) if isinstance(kind, type) and issubclass(kind, Record) else value


class Memory(Record):
    id: str
    text: str
    key: str | None
    kind: str
    scope: str
    channel: str | None
    app: str | None
    topics: list[str]
    metadata: dict[str, Any]
    pinned: bool
    shareable: bool
    state: str
    origin: str
    version: int
    observed_at: datetime
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime
    expires_at: datetime | None = None
    for_end_users: bool = False
    # Why it is pending or archived.
    reason: str | None = None
    # The id of a later memory that seems to replace it.
    outdated_by: str | None = None


class Replaced(Record):
    version: int
    text: str
    app: str | None


class Written(Memory):
    # What it was before, if the save made a new version.
    replaced: Replaced | None = None


class Saved(Written):
    # The ids of those that were archived to make room.
    evicted: list[str]


class Batch(Record):
    results: list[Written]
    evicted: list[str]


class Found(Memory):
    score: float
    # False for one that is merely the closest.
    relevant: bool


class Version(Record):
    version: int
    text: str
    created_at: datetime


class Document(Record):
    """Core, a canvas or a file."""

    text: str
    version: int


class Channel(Record):
    id: str
    name: str
    kind: str
    shared: bool


class EndUser(Record):
    user_id: str
    created_at: datetime


class Skipped(Record):
    line: int | None
    where: str
    reason: str


class Imported(Record):
    format: str
    dry_run: bool
    added: int
    known: int
    revised: int
    restored: int
    sessions: int
    messages: int
    canvases: int = 0
    files: int = 0
    skipped: list[Skipped]
    notes: list[str]


class Message(Record):
    id: str
    role: str
    content: str
    speaker: str | None = None
    name: str | None = None
    tool_call_id: str | None = None
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    created_at: datetime | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    # Of a turn that was posted as content parts. The server keeps only their text.
    parts: list[dict[str, Any]] | None = None


class Command(Record):
    """What came of a memory command in plain speech. Show the person its `reply`."""

    action: str
    reply: str
    memories: list[Memory]


class Posted(Record):
    ids: list[str]
    commands: list[Command]


class SessionState(Record):
    # How many messages have not yet been learned from.
    pending: int
    failure: str | None
    summary: str
    task: str


class Passage(Record):
    message: str
    text: str
    role: str
    speaker: str
    channel: str
    created_at: datetime
    # The current text of memories that were learned from it and have been corrected since.
    corrections: list[str] = field(default_factory=list)


class Context(Record):
    system: str
    # The parts of `system` that do not, and do, change from turn to turn.
    system_stable: str = ""
    system_turn: str = ""
    passages: list[Passage] = field(default_factory=list)
    history: list[Message]
    memories: list[Memory]
    tokens: int
    trace: str | None
    # The id of the turn being answered.
    message: str | None = None
    # That turn, whole, since `history` may have it cut or not at all.
    turn: Message | None = None

    def messages(self) -> list[dict[str, Any]]:
        """For a chat completion. A call or a result that lacks its other half is left out."""
        messages: list[dict[str, Any]] = []
        lines = list(self.history)
        if self.turn and self.turn.id not in {line.id for line in lines}:
            lines.append(self.turn)
        for line in lines:
            whole = self.turn if self.turn and self.turn.id == line.id else line
            message = {"role": line.role, "content": whole.parts or whole.content}
            if line.role != "tool":
                messages.append(message | {"tool_calls": line.tool_calls})
            elif line.tool_call_id:
                messages.append(message | {"tool_call_id": line.tool_call_id})
        return [{"role": "system", "content": self.system}, *paired(messages)]
