"""A message's sealed attributes, which read as redacted from the moment of an erasure.

A large erasure reaches the rows themselves only batch by batch. See actions/erasing.py.
"""

from typing import TYPE_CHECKING, Any, TypeVar

from memories.sealing.fields import Sealed, SealedJSON, SealedText

if TYPE_CHECKING:
    from sessions_app.models.message import Message

T = TypeVar("T")

REDACTED = "[redacted]"


def is_being_erased(message: "Message") -> bool:
    """Whether it goes with its channel, with its end user, or with its agent's owner."""
    channel = message.channel
    if channel.erased_at or not channel.blanking:
        return channel.erased_at is not None
    if message.agent_id and message.agent_id.hex in channel.blanking:
        return message.by_person or message.role != "user"
    return bool(
        message.by_person and message.notebook_id and message.notebook_id.hex in channel.blanking
    )


class Said(Sealed[T]):
    def blank(self) -> T:
        raise NotImplementedError

    def __get__(self, row: Any, model: type) -> Any:  # type: ignore[override]
        if row is not None and is_being_erased(row):
            return self.blank()
        return super().__get__(row, model)


class SaidText(Said[str], SealedText):
    def blank(self) -> str:
        return REDACTED


class SaidJSON(Said[Any], SealedJSON):
    def blank(self) -> Any:
        return {}
