"""What the server answers. Fields that a later server adds are ignored."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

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


class Context(Record):
    system: str
    history: list[Message]
    memories: list[Memory]
    tokens: int
    trace: str | None

    def messages(self) -> list[dict[str, Any]]:
        """For a chat completion. A call or a result that lacks its other half is left out."""
        called = {call.get("id") for line in self.history for call in line.tool_calls}
        paired = (called & {line.tool_call_id for line in self.history}) - {None}
        messages: list[dict[str, Any]] = [{"role": "system", "content": self.system}]
        for line in self.history:
            message: dict[str, Any] = {"role": line.role, "content": line.content}
            if calls := [call for call in line.tool_calls if call.get("id") in paired]:
                messages.append(message | {"tool_calls": calls})
            elif line.tool_call_id in paired:
                messages.append(message | {"tool_call_id": line.tool_call_id})
            elif line.content and line.role != "tool":
                messages.append(message)
        return messages
