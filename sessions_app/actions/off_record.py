"""Decides, as a message is stored, whether its speaker has asked that it not be kept.

Such a message is withheld from the start, so nothing that reads history needs to know of it. Only
the turn that answers it is shown it.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from sessions_app.language.commands.command import Command
from sessions_app.models import Hush, Message, Session

_STARTS = {"hush_next": Hush.NEXT, "hush_chat": Hush.CHAT, "pause": Hush.CHAT}
ASKS = frozenset(["hush", "private", "unsay", "unsay_chat", "resume", *_STARTS])


def hushing(channel_id: UUID) -> QuerySet[Message]:
    marked = Message.objects.filter(channel=channel_id, off_record=True).exclude(hushes="")
    return marked.only("channel", "session", "speaker", "position", "hushes")


class OffRecord:
    """For one batch of messages, in order. The channel must be locked."""

    def __init__(self, session: Session, *, hushed: bool) -> None:
        """`hushed` is whether the channel has any message that is `hushing`."""
        self.session = session
        marked = hushing(session.channel_id) if hushed else ()
        self._standing = [message for message in marked if self._stands(message)]

    def _stands(self, asking: Message) -> bool:
        if asking.session_id == self.session.pk:
            return asking.hushes == Hush.NEXT or asking.position > self.session.starts_after
        # A client that sends one message at a time makes a new chat of the very next one.
        since = Message.objects.filter(channel=asking.channel_id, position__gt=asking.position)
        said = since.filter(off_record=True, role="user", speaker=asking.speaker)
        return asking.hushes == Hush.NEXT and not said.exists()

    def mark(self, turn: Message, commands: Sequence[Command]) -> bool:
        """Return whether it may be learned from, as the rest of one with <private> tags may."""
        asked = ASKS.intersection(command.action for command in commands)
        standing = [message for message in self._standing if message.speaker == turn.speaker]
        for message in standing:
            if message.hushes == Hush.NEXT or "resume" in asked:
                self._standing.remove(message)
                if message.session_id == self.session.pk:  # Or its own chat has yet to go on.
                    message.hushes = ""
                    Message.objects.filter(pk=message.pk).update(hushes="")
        turn.off_record = bool(standing or asked)
        turn.hushes = next((_STARTS[action] for action in asked if action in _STARTS), "")
        if turn.hushes:
            self._standing.append(turn)
        return not standing and asked <= {"private"}


def take_back(turn: Message, commands: Sequence[Command], batch: Sequence[Message]) -> None:
    """Old history runs no commands, but its "don't save that" still holds for what it follows."""
    if any(command.action == "unsay" for command in commands):
        own = [message for message in batch if message.turn_of == turn.speaker]
        for message in own:
            message.withheld |= message.run == own[-1].run
