"""Decides whether a conversation that the model server keeps may go on.

It holds every context that it was given, and nothing can be taken out of it. So once it may hold
what this turn must not see, the turn starts a new one from our own history.
"""

from dataclasses import dataclass
from functools import cached_property

from memories.models import Notebook
from sessions_app.access import is_public
from sessions_app.context.history import MOST_MESSAGES
from sessions_app.models import Handle, Message


@dataclass
class Chain:
    """The conversation up to a previous response."""

    handle: Handle

    @cached_property
    def turn(self) -> Message:
        message = self.handle.message
        return message.channel.messages.get(position=message.run)

    def may_go_on(self, notebook: Notebook, turn: Message) -> bool:
        before = self.turn
        return (
            (before.session_id, before.speaker) == (turn.session_id, turn.speaker)
            and (before == turn or not before.withheld)
            and before.overheard == is_public(notebook, turn.channel)
            and turn.session is not None
            and before.position > turn.session.starts_after
            and not notebook.tombstones.filter(created_at__gte=self.handle.created_at).exists()
        )

    def texts(self) -> set[str]:
        """Of the latest messages that it holds."""
        last = self.handle.message
        held = Message.objects.filter(
            session=last.session_id, position__range=(self.handle.since, last.position)
        )
        latest = held.defer("sealed_vector").order_by("-position")[:MOST_MESSAGES]
        return {message.content for message in last.channel.claim(latest)}
