"""What every command is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from django.db.models import QuerySet

from memories.access import Actor, Reach
from memories.models import Memory, Notebook
from memories.models.tombstone import was_forgotten
from sessions_app.access import reach_of_command, reach_of_reply
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.parsing import split_commands
from sessions_app.language.second_person import to_second_person
from sessions_app.learning.sources import evidence_in
from sessions_app.models import Message, Role, Session

# A reply quotes no more of one memory than this.
QUOTE_CHARS = 300
# "That" and "yes" reach no further back than this, in messages and in time.
MOST_BETWEEN = 500
LONGEST_PAUSE = timedelta(days=1)


@dataclass(frozen=True)
class Choice:
    """One thing that a command could do. It holds no text, so it can be stored unsealed."""

    action: str  # forget, revert, forget_all, update, undo or remember
    memory: Memory | None = None
    parts: Sequence[int] = ()  # Only these of the things that the memory states.
    versions: Sequence[int] = ()  # Only these earlier versions.
    command: int = 0  # Which of the message's commands gives the new text.
    sure: bool = False


@dataclass(frozen=True)
class Outcome:
    action: str  # remember, update, forget, list, clarify, refused or postponed
    reply: str
    memories: Sequence[Memory] = ()
    # What the next message may choose from, and whether "yes" means all of it.
    choices: Sequence[Choice] = field(default=(), repr=False)
    together: bool = False
    # What was forgotten, so that the reply can say where it remains.
    gone: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def join(cls, outcomes: Sequence["Outcome"]) -> "Outcome":
        return cls(
            outcomes[0].action,
            "\n".join(dict.fromkeys(outcome.reply for outcome in outcomes)),
            list(dict.fromkeys(memory for outcome in outcomes for memory in outcome.memories)),
            [choice for outcome in outcomes for choice in outcome.choices],
            all(outcome.together for outcome in outcomes),
            [text for outcome in outcomes for text in outcome.gone],
        )


@dataclass
class Request:
    actor: Actor
    notebook: Notebook
    session: Session
    message: Message
    commands: Sequence[Command]

    @cached_property
    def reach(self) -> Reach:
        return reach_of_command(self.notebook, self.session.channel, self.message)

    @cached_property
    def showable(self) -> Reach:
        return reach_of_reply(self.reach)

    @cached_property
    def previous(self) -> Message | None:
        return said_before(self.message, self.session)

    @property
    def follows_another_chat(self) -> bool:
        """A DM has several sessions only for chats that are kept apart."""
        elsewhere = self.previous is not None and self.previous.session_id != self.session.pk
        return elsewhere and self.session.channel.is_dm

    @cached_property
    def last_reply(self) -> str:
        """What the assistant said just before, if it spoke last."""
        spoken = _earlier(self.message).filter(session=self.session, in_history=True)
        last = self.session.channel.claim(spoken[:1])
        return last[0].content if last and last[0].role == Role.ASSISTANT else ""

    @property
    def is_paused(self) -> bool:
        """Whether an earlier message put this one off the record."""
        asks = {"hush", "private", "resume"}.intersection(c.action for c in self.commands)
        return self.message.off_record and not asks

    def has_other_words(self) -> bool:
        return any(map(str.isalnum, split_commands(self.message.content)[1]))

    def may_show(self, memory: Memory) -> bool:
        return not self.showable.narrow or self.showable.memories().filter(pk=memory.pk).exists()

    def refuse_replay(self, *texts: str) -> Outcome | None:
        if was_forgotten(self.notebook, *texts, said_at=self.message.sent_at):
            return Outcome("refused", "I was asked to forget that after this message was sent.")
        return None

    def evidence(self, text: str) -> str:
        return evidence_in(self.message, text)


def said_before(message: Message, session: Session) -> Message | None:
    """The speaker's last message. One that opens a thread follows on from the channel's."""
    own = _earlier(message).filter(
        notebook=message.notebook_id,
        role=Role.USER,
        speaker=message.speaker,
        received_at__gte=message.received_at - LONGEST_PAUSE,
    )
    found = list(own.filter(session=session, position__gt=session.starts_after)[:1])
    if not found and session.thread:
        found = list(own.exclude(session=session)[:1])
    return next(iter(session.channel.claim(found)), None)


def _earlier(message: Message) -> QuerySet[Message]:
    stretch = (message.position - MOST_BETWEEN, message.position - 1)
    earlier = Message.objects.filter(channel=message.channel_id, position__range=stretch)
    return earlier.order_by("-position").defer("sealed_vector")


def quote(text: str) -> str:
    turned = " ".join(to_second_person(text[:QUOTE_CHARS]).split())
    if len(text) > QUOTE_CHARS:
        return f"{turned}…"
    return turned if turned.endswith((".", "!", "?", "。")) else f"{turned}."


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
