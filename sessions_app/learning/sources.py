"""Reads one message for what it teaches, by our own reader or by the model."""

import json
from dataclasses import dataclass, field

from django.utils import timezone

from memories.access import Reach
from memories.models import Agent, Memory
from memories.recall.search import search
from sessions_app.context.tokens import cut_to
from sessions_app.language_model import ModelFailure, ask
from sessions_app.learning.proposals import SCHEMA, read_proposals
from sessions_app.learning.queue import reads_memory
from sessions_app.learning.reading import Candidate, own_words, read_statements, read_tool_result
from sessions_app.models import Message, Role
from sessions_app.prompts import prompt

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


def read_plainly(message: Message) -> Lessons:
    if message.role == Role.USER:
        found = read_statements(message.content, said_at=timezone.localtime(message.sent_at))
    else:
        name, arguments = _call_of(message)
        own = reads_memory(name)
        found = [] if own else read_tool_result(name, message.content, arguments=arguments)
    return Lessons([(candidate, None) for candidate in found])


@dataclass(frozen=True)
class Question:
    """All that the model is asked, so that asking it needs no database."""

    agent: Agent
    words: str
    shown: list[Memory]
    text: str

    def ask(self) -> Lessons:
        try:
            reply = ask(self.agent, prompt("learn"), self.text, response_format=FORMAT)
        except ModelFailure as failure:
            if failure.code != "model_refused":
                raise
            reply = ask(self.agent, prompt("learn"), self.text)  # Not every server takes a schema.
        proposals = read_proposals(reply, message=self.words, shown=len(self.shown))
        candidates = [
            (candidate, None if index is None else self.shown[index])
            for candidate, index in proposals.accepted
        ]
        return Lessons(candidates, proposals.rejected)


def question_about(message: Message, reach: Reach) -> Question | None:
    """None when the model has nothing to add."""
    if message.role == Role.USER:
        source, words = "person", own_words(message.content)
    else:
        source, words = f"tool {_call_of(message)[0]}", message.content
        # Our own reader gives mappings their keys, which is what lets a new value revise them.
        if reads_memory(source.removeprefix("tool ")) or read_plainly(message).candidates:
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
    return Question(reach.notebook.agent, words, shown, json.dumps(material, ensure_ascii=False))


def _call_of(result: Message) -> tuple[str, str]:
    """The tool's name and the arguments that it was called with."""
    name, call_id = result.details.get("name", ""), result.details.get("tool_call_id")
    callers = Message.objects.filter(session=result.session_id, run=result.run, role=Role.ASSISTANT)
    for caller in callers.filter(position__lt=result.position).order_by("-position")[:5]:
        caller.channel = result.channel
        for call in caller.details.get("tool_calls", []):
            function = call.get("function")
            if isinstance(function, dict) and call.get("id") == call_id:
                return name or str(function.get("name", "")), str(function.get("arguments", ""))
    return name, ""
