"""What the server answers. Fields that a later server adds are ignored."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from buzzsite.client.tool_calls import paired

Kind = Literal["fact", "preference", "mapping", "instruction"]
State = Literal["active", "pending", "archived"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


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


class Saved(Memory):
    # The ids of those that were archived to make room.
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


class Message(Record):
    id: str
    role: str
    content: str
    speaker: str | None = None
    name: str | None = None
    tool_call_id: str | None = None
    tool_calls: list[dict[str, Any]] = []
    created_at: datetime | None = None
    extra: dict[str, Any] = {}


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
    corrections: list[str] = []


class Context(Record):
    system: str
    # The parts of `system` that do not, and do, change from turn to turn.
    system_stable: str = ""
    system_turn: str = ""
    passages: list[Passage] = []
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
            message = {"role": line.role, "content": whole.content}
            if line.role != "tool":
                messages.append(message | {"tool_calls": line.tool_calls})
            elif line.tool_call_id:
                messages.append(message | {"tool_call_id": line.tool_call_id})
        return [{"role": "system", "content": self.system}, *paired(messages)]
