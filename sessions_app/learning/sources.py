"""Reads one message for what it teaches, with no model."""

import logging
from dataclasses import dataclass, field, replace
from functools import partial

from memories.embedding.embedder import current_embedder
from memories.models import Kind, Memory
from sessions_app.language.candidate import Candidate
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.parsing import split_commands
from sessions_app.language.dates import expiry, resolve_dates
from sessions_app.language.revisions import Change
from sessions_app.language.statements import read_statements
from sessions_app.language.tool_results import read_tool_result
from sessions_app.learning.queue import reads_memory
from sessions_app.learning.turns import turns_before
from sessions_app.llm.tool_calls import ToolCall, pair
from sessions_app.models import Message, Role

logger = logging.getLogger(__name__)

# The memory that a model says a statement replaces, and how sure it is.
Nominee = tuple[Memory, Change] | None


@dataclass
class Lessons:
    candidates: list[tuple[Candidate, Nominee]] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Speech:
    """A person's message, less its commands and what is not to be kept."""

    words: str
    # What is said beside "for this channel only" goes no further than the command does.
    channel_only: bool
    # In an imported chat no command runs, so what one asks to remember is proposed instead.
    asked: list[Candidate]

    @classmethod
    def of(cls, message: Message) -> "Speech":
        commands, words = split_commands(message.content)
        asked = [
            to_remember(c, message, evidence=evidence_in(message, c.text))
            for c in commands
            if message.imported and c.action == "remember" and c.text and not c.doubted
        ]
        return cls(words, any(command.channel_only for command in commands), asked)

    def lessons(self, found: list[tuple[Candidate, Nominee]]) -> Lessons:
        found = [*((candidate, None) for candidate in self.asked), *found]
        if self.channel_only:
            found = [(replace(candidate, channel_only=True), old) for candidate, old in found]
        return Lessons(found)


def evidence_in(message: Message, text: str) -> str:
    """Never the whole message, which may state other things. A subject may have been added."""
    words = text.split(" ", 8)
    endings = (" ".join(words[at:]) for at in range(len(words)))
    return next((ending for ending in endings if ending in message.content), "")


def to_remember(command: Command, message: Message, *, evidence: str) -> Candidate:
    text = command.text
    # In "Always tell me what is due tomorrow", and in code, the word means no one day.
    if command.kind != Kind.INSTRUCTION and "`" not in text:
        text = resolve_dates(text, message.local_time)
    only, until = command.channel_only, expiry(command.text, message.local_time)
    return Candidate(text, command.kind, evidence, channel_only=only, expires_at=until)


def read_plainly(message: Message) -> Lessons:
    if message.role == Role.USER:
        speech = Speech.of(message)
        found = _statements(speech.words, message)
        return speech.lessons([(candidate, None) for candidate in found])
    name, arguments = call_of(message)
    own = reads_memory(name)
    found = [] if own else read_tool_result(name, message.content, arguments=arguments)
    return Lessons([(candidate, None) for candidate in found])


def _statements(words: str, message: Message) -> list[Candidate]:
    read = partial(read_statements, words, said_at=message.local_time, before=turns_before(message))
    try:
        return read(embedder=current_embedder())
    except Exception:  # A fault that is not the embedder's is raised again by the next line.
        logger.exception("The embedder failed on a message, which is read by its words alone.")
        return read()


def call_of(result: Message) -> tuple[str, str]:
    """The tool's name and the arguments that it was called with."""
    earlier = Message.objects.filter(
        session=result.session_id, run=result.run, role=Role.ASSISTANT, position__lt=result.position
    )
    callers = result.channel.claim(earlier.order_by("-position")[:5])[::-1]
    call = next((p.call for p in pair([*callers, result]) if p.result), ToolCall.read({}))
    return result.details.get("name") or call.name, call.arguments
