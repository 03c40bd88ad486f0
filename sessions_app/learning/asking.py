"""Asks the model what a batch of messages teaches. Credentials are masked before it sees them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memories.access import Reach
from memories.models import Agent, Memory, Notebook
from memories.recall.search import search
from memories.text.sentences import sentences
from sessions_app.language.candidate import Turn
from sessions_app.language.dates import expiry
from sessions_app.language.gates import states_nothing
from sessions_app.language.quoting import own_words
from sessions_app.learning.proposals import SCHEMA, Heard, Proposal, read_proposals
from sessions_app.learning.queue import reads_memory
from sessions_app.learning.sources import Lessons, Speech, call_of, read_plainly
from sessions_app.learning.turns import masked_together
from sessions_app.llm.client import ask
from sessions_app.llm.failures import ModelFailure
from sessions_app.llm.prompts import prompt
from sessions_app.llm.tokens import count_tokens, cut_to
from sessions_app.models import Message, Role

MEMORIES_A_MESSAGE, MOST_MEMORIES = 10, 25
# A batch ends with the message that passes this, so a small context window still holds it.
MESSAGE_TOKENS = 3000
GUIDANCE_TOKENS = 1000
TURNS_BEFORE, TURN_CHARACTERS = 4, 500
# More than is shown of a message, so that a credential is masked before it is cut.
MASKED_CHARACTERS = 16 * MESSAGE_TOKENS
FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "memory", "strict": True, "schema": SCHEMA},
}


@dataclass
class Question:
    """All that the model is asked, so that asking it needs no database."""

    agent: Agent
    # What our own reader finds in each message. It stands where the model is not asked, or fails.
    plain: dict[Message, Lessons] = field(default_factory=dict)
    heard: dict[Message, Heard] = field(default_factory=dict)
    shown: list[Memory] = field(default_factory=list)
    text: str = ""

    @property
    def messages(self) -> list[Message]:
        return list(self.plain)

    def ask(self) -> list[Lessons]:
        """One for each of `messages`."""
        if not self.heard:
            return list(self.plain.values())
        heard, shown = list(self.heard.values()), [memory.text for memory in self.shown]
        accepted, rejected = read_proposals(self._reply(), heard=heard, shown=shown)
        lessons = dict(self.plain)
        if accepted or not rejected or self.agent.learning_instructions:
            for at, message in enumerate(self.heard):
                lessons[message] = self._lessons(message, [p for p in accepted if p.message == at])
        lessons[next(iter(self.heard))].rejected = rejected
        return list(lessons.values())

    def _reply(self) -> str:
        try:
            return ask(self.agent, prompt("learn"), self.text, response_format=FORMAT)
        except ModelFailure as failure:
            if failure.code != "model_refused":
                raise
        return ask(self.agent, prompt("learn"), self.text)  # Not every server takes a schema.

    def _lessons(self, message: Message, proposals: Sequence[Proposal]) -> Lessons:
        found = []
        for each in proposals:
            ends = (
                expiry(t, message.local_time)
                for t in (each.candidate.evidence, each.candidate.text)
            )
            candidate = replace(each.candidate, expires_at=next(filter(None, ends), None))
            nominee = None if each.memory is None else (self.shown[each.memory], each.change)
            found.append((candidate, nominee))
        return Speech.of(message).lessons(found) if message.role == Role.USER else Lessons(found)


def question_about(waiting: Sequence[Message], notebook: Notebook) -> Question:
    """About as many of them, from the first, as fit. They are of one channel."""
    question, room = Question(notebook.agent), MESSAGE_TOKENS
    for message in waiting:
        plain = read_plainly(message)
        if heard := _heard(message, plain):
            room -= sum(count_tokens(t) for t in (heard.words, *(t.text for t in heard.before)))
            if room < 0 and question.heard:
                break
            question.heard[message] = heard
        question.plain[message] = plain
    reach, heard_ids = Reach(notebook, waiting[0].channel), {m.pk for m in question.heard}
    found = [search(reach, h.words, limit=MEMORIES_A_MESSAGE) for h in question.heard.values()]
    ranked = sorted((rank, n) for n, each in enumerate(found) for rank in range(len(each)))
    current = (m for rank, n in ranked if not (m := found[n][rank].memory).outdated_by_id)
    question.shown = list(dict.fromkeys(current))[:MOST_MEMORIES]
    material = {
        "guidance": cut_to(notebook.agent.learning_instructions, GUIDANCE_TOKENS),
        "memories": [
            {"id": n, "text": cut_to(m.text, 150)} for n, m in enumerate(question.shown, 1)
        ],
        "messages": [
            _entry(number, message, heard, but=heard_ids)
            for number, (message, heard) in enumerate(question.heard.items(), 1)
        ],
    }
    question.text = json.dumps(material, ensure_ascii=False)
    return question


def _heard(message: Message, plain: Lessons) -> Heard | None:
    """None when the model has nothing to add."""
    if message.role == Role.TOOL:
        # Our own reader gives mappings their keys, which is what lets a new value revise them.
        if reads_memory(call_of(message)[0]) or plain.candidates:
            return None
        words = message.content
    else:
        words = Speech.of(message).words
    before, words = masked_together(message, words[:MASKED_CHARACTERS])
    # Only now, since a secret's label may stand in a part that is set aside.
    before, words = (before, own_words(words)) if message.role == Role.USER else ([], words)
    words = cut_to(words, MESSAGE_TOKENS).strip()
    # No proposal could pass the check on its evidence.
    if not plain.candidates and all(
        states_nothing(words[start:end], words[start:end]) for start, end in sentences(words)
    ):
        return None
    return Heard(words, [_shortened(turn) for turn in before[-TURNS_BEFORE:]])


def _shortened(turn: Turn) -> Turn:
    """An answer ends with its question, and a message begins with its subject."""
    if turn.role == Role.ASSISTANT:
        return replace(turn, text=turn.text[-TURN_CHARACTERS:])
    return replace(turn, text=own_words(turn.text)[:TURN_CHARACTERS])


def _entry(number: int, message: Message, heard: Heard, *, but: set[Any]) -> dict[str, Any]:
    # The model has just read the turns up to the last one that is itself in the batch.
    start = max((at + 1 for at, turn in enumerate(heard.before) if turn.id in but), default=0)
    return {
        "number": number,
        "source": "person" if message.role == Role.USER else f"tool {call_of(message)[0]}",
        "date": f"{message.local_time:%A %Y-%m-%d}",
        "before": [{"from": turn.role, "text": turn.text} for turn in heard.before[start:]],
        "message": heard.words,
    }
