"""Tool calls, and which result answers which."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar


class Spoken(Protocol):
    """A message, a draft of one, or a line of a context."""

    @property
    def role(self) -> str: ...
    @property
    def details(self) -> dict[str, Any]: ...


M = TypeVar("M", bound=Spoken)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    # As it came. Some servers sign a call, and refuse it back without that.
    wire: dict[str, Any]

    @classmethod
    def read(cls, wire: dict[str, Any]) -> "ToolCall":
        """Clients store calls of any shape, so a part that is missing reads as empty."""
        tool = wire.get("function") or wire.get("custom")
        tool = tool if isinstance(tool, dict) else {}
        parts = wire.get("id"), tool.get("name"), tool.get("arguments") or tool.get("input")
        id, name, arguments = (str(part or "") for part in parts)
        return cls(id, name, arguments, wire)


@dataclass
class Pair(Generic[M]):
    call: ToolCall
    caller: M
    result: M | None = None


def calls_of(message: Spoken) -> list[ToolCall]:
    return [ToolCall.read(call) for call in message.details.get("tool_calls", [])]


def pair(messages: Iterable[M]) -> list[Pair[M]]:
    """A result answers its turn's latest call with that id, since some servers reuse ids."""
    pairs: list[Pair[M]] = []
    waiting: dict[str, Pair[M]] = {}
    for message in messages:
        if message.role == "user":
            waiting.clear()
        elif answered := waiting.pop(message.details.get("tool_call_id", ""), None):
            answered.result = message
        pairs += (made := [Pair(call, message) for call in calls_of(message)])
        waiting |= {each.call.id: each for each in made if each.call.id}
    return pairs
