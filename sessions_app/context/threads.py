"""A thread begun on the chat page is named after the message that it hangs from."""

import re
from uuid import UUID

from sessions_app.models import Message

UNDER_MESSAGE = r"^re-[0-9a-f]{32}$"


def thread_under(message: Message) -> str:
    return message.thread or f"re-{message.pk.hex}"


def root_id(thread: str) -> UUID | None:
    return UUID(thread[3:]) if re.fullmatch(UNDER_MESSAGE, thread) else None


def root_of(turn: Message) -> Message | None:
    """It may be another session's, or older than any run that is replayed."""
    if not (pk := root_id(turn.thread)):
        return None
    return turn.channel.messages.filter(pk=pk, in_history=True, withheld=False).first()
