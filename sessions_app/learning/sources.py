"""Reads one message for what it teaches, by our own reader or by the model."""

import json
import logging
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.utils import timezone

from memories.access import Reach
from memories.embedding.embedder import current_embedder
from memories.models import Agent, Kind, Memory
from memories.recall.search import search
from sessions_app.language import (
    Candidate,
    Command,
    own_words,
    read_changes,
    read_statements,
    read_tool_result,
    resolve_dates,
    split_commands,
)
from sessions_app.learning.proposals import SCHEMA, read_proposals
from sessions_app.learning.queue import reads_memory
from sessions_app.llm.calls import ToolCall, pair
from sessions_app.llm.client import ask
from sessions_app.llm.failures import ModelFailure
from sessions_app.llm.prompts import prompt
from sessions_app.llm.tokens import cut_to
from sessions_app.models import Message, Role

logger = logging.getLogger(__name__)

SHOWN_MEMORIES = 10
MESSAGE_TOKENS = 3000
FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "memory", "strict": True, "schema": SCHEMA},
}


@dataclass
class Lessons:
    # Each with the memory that the model says it revises, if any.
    candidates: list[tuple[Candidate, Memory | None]] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Speech:
    """A person's message, less its commands and what is not to be kept."""

    words: str
    # What is said beside "for this channel only" goes no further than the command does.
    channel_only: bool

    @classmethod
    def of(cls, message: Message) -> "Speech":
        commands, words = split_commands(message.content)
        return cls(words, any(command.channel_only for command in commands))

    def lessons(self, found: list[tuple[Candidate, Memory | None]]) -> Lessons:
        if self.channel_only:
            found = [(replace(candidate, channel_only=True), None) for candidate, _ in found]
        return Lessons(found)


def to_remember(command: Command, message: Message, *, evidence: str) -> Candidate:
    text = command.text
    # In "Always tell me what is due tomorrow", and in code, the word means no one day.
    if command.kind != Kind.INSTRUCTION and "`" not in text:
        text = resolve_dates(text, timezone.localtime(message.sent_at))
    return Candidate(text, command.kind, evidence, channel_only=command.channel_only)


def read_plainly(message: Message) -> Lessons:
    if message.role == Role.USER:
        speech = Speech.of(message)
        found = _statements(speech.words, timezone.localtime(message.sent_at))
        return speech.lessons([(candidate, None) for candidate in found])
    name, arguments = _call_of(message)
    own = reads_memory(name)
    found = [] if own else read_tool_result(name, message.content, arguments=arguments)
    return Lessons([(candidate, None) for candidate in found])


def _statements(words: str, said_at: datetime) -> list[Candidate]:
    try:
        found = read_statements(words, said_at=said_at, embedder=current_embedder())
    except Exception:  # A fault that is not the embedder's is raised again by the next line.
        logger.exception("The embedder failed on a message, which is read by its words alone.")
        found = read_statements(words, said_at=said_at)
    sure = {candidate.evidence for candidate in found if not candidate.doubt}
    changes = [c for c in read_changes(words, said_at=said_at) if c.evidence not in sure]
    return changes + found


@dataclass(frozen=True)
class Question:
    """All that the model is asked, so that asking it needs no database."""

    agent: Agent
    speech: Speech
    shown: list[Memory]
    text: str
    # What our own reader finds. It is used when every one of the model's proposals is rejected.
    fallback: Lessons

    def ask(self) -> Lessons:
        try:
            reply = ask(self.agent, prompt("learn"), self.text, response_format=FORMAT)
        except ModelFailure as failure:
            if failure.code != "model_refused":
                raise
            reply = ask(self.agent, prompt("learn"), self.text)  # Not every server takes a schema.
        shown = [memory.text for memory in self.shown]
        proposals = read_proposals(reply, message=self.speech.words, shown=shown)
        if proposals.rejected and not proposals.accepted:
            return replace(self.fallback, rejected=proposals.rejected)
        candidates = [
            (candidate, None if index is None else self.shown[index])
            for candidate, index in proposals.accepted
        ]
        return replace(self.speech.lessons(candidates), rejected=proposals.rejected)


def question_about(message: Message, reach: Reach) -> Question | None:
    """None when the model has nothing to add."""
    plain = read_plainly(message)
    if message.role == Role.USER:
        source, speech = "person", Speech.of(message)
        words = own_words(speech.words)
    else:
        source, words = f"tool {_call_of(message)[0]}", message.content
        speech = Speech(words, channel_only=False)
        # Our own reader gives mappings their keys, which is what lets a new value revise them.
        if reads_memory(source.removeprefix("tool ")) or plain.candidates:
            return None
    if not (words := cut_to(words, MESSAGE_TOKENS).strip()):
        return None
    shown = [match.memory for match in search(reach, words, limit=SHOWN_MEMORIES)]
    material = {
        "memories": [{"id": n, "text": cut_to(m.text, 150)} for n, m in enumerate(shown, start=1)],
        "source": source,
        "date": f"{timezone.localtime(message.sent_at):%A %Y-%m-%d}",
        "message": words,
    }
    text = json.dumps(material, ensure_ascii=False)
    return Question(reach.notebook.agent, replace(speech, words=words), shown, text, plain)


def _call_of(result: Message) -> tuple[str, str]:
    """The tool's name and the arguments that it was called with."""
    earlier = Message.objects.filter(
        session=result.session_id, run=result.run, role=Role.ASSISTANT, position__lt=result.position
    )
    callers = result.channel.claim(earlier.order_by("-position")[:5])[::-1]
    call = next((p.call for p in pair([*callers, result]) if p.result), ToolCall.read({}))
    return result.details.get("name") or call.name, call.arguments
