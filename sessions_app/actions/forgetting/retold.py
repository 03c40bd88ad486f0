"""Finds the messages that give away what was forgotten. It only reads."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q

from memories.access import channels_of
from memories.errors import Unreadable
from memories.models import Channel, Forgotten, Notebook
from memories.text.clauses import Voice
from memories.text.retelling import Told
from sessions_app.models import Message, Role

# A page of messages of 1 MiB each must fit in memory, and no query stays open between pages.
PAGE = 50
READ_FIELDS = (
    *("channel", "position", "session", "notebook", "role", "speaker", "turn_of", "by_person"),
    *("run", "in_history", "withheld", "redacted", "trace"),
    *("created_at", "received_at", "first_seen_at", "sealed_content", "sealed_details"),
)


@dataclass
class Findings:
    hidden: list[UUID] = field(default_factory=list)
    blank: list[UUID] = field(default_factory=list)
    # Those that were withheld before as well.
    telling: list[UUID] = field(default_factory=list)


def scan(forgotten: Forgotten, replies: set[UUID], *, redact: bool) -> Findings:
    """`replies` are those that were made from a prompt with a forgotten memory in it."""
    notebook, findings = forgotten.notebook, Findings()
    spoken_in = Q(pk__in=notebook.messages.values("channel"))
    for channel in Channel.objects.filter(spoken_in | Q(pk__in=channels_of(notebook))):
        stated: dict[int, set[str]] = {}  # By run: the terms of the fact that its turn stated.
        for message in _readable(channel, notebook):
            words = words_of(message)
            told = forgotten.told(words, said_at=message.sent_at, voice=voice_of(message, notebook))
            if told >= Told.STATED and message.role == Role.USER:
                facts = forgotten.retellings.find(words)
                stated[message.run] = {term for fact in facts for term in fact.terms}
            elif not told and message.role == Role.ASSISTANT:
                echoes = message.run in stated and stated[message.run] & _marks(forgotten, message)
                if echoes or (message.pk in replies and _draws_on(forgotten, message)):
                    told = Told.VALUE
            if not told:
                continue
            findings.telling.append(message.pk)
            if _is_blanked(message, told, notebook, redact=redact):
                findings.blank.append(message.pk)
            elif not message.withheld:
                findings.hidden.append(message.pk)
    return findings


def voice_of(message: Message, notebook: Notebook) -> Voice:
    if message.notebook_id == notebook.pk:
        is_persons = message.by_person
    else:
        is_persons = message.turn_of == notebook.person
    if message.role == Role.USER:
        return Voice.PERSON if is_persons else Voice.OTHER
    return Voice.TO_PERSON if is_persons or not message.turn_of else Voice.TO_OTHER


def words_of(message: Message) -> str:
    """With its tool calls and reasoning. A damaged message must not block forgetting."""
    try:
        details = message.details if message.role == Role.ASSISTANT else {}
        calls = details.get("tool_calls") and json.dumps(details["tool_calls"])
        return "\n".join(filter(None, (message.content, calls, details.get("reasoning_content"))))
    except Unreadable:
        return ""


def _readable(channel: Channel, notebook: Notebook) -> Iterator[Message]:
    """Its history, and the notebook's own tool calls. Other agents' are theirs alone."""
    rows, after = channel.messages.only(*READ_FIELDS).order_by("position"), -1
    while page := list(rows.filter(position__gt=after)[:PAGE]):
        for message in page:
            if not message.redacted and (message.in_history or message.notebook_id == notebook.pk):
                yield message
        after = page[-1].position


def _is_blanked(message: Message, told: Told, notebook: Notebook, *, redact: bool) -> bool:
    """Blanking cannot be undone, so it never follows from a value alone, or hits others' words."""
    is_own = message.notebook_id == notebook.pk
    if is_own and not message.in_history and told == Told.QUOTED:
        return True  # A recall result, whoever's tool fetched it.
    voice = voice_of(message, notebook)
    if not redact or voice == Voice.OTHER or not (is_own or voice == Voice.PERSON):
        return False
    return told >= Told.STATED or (message.withheld and message.role == Role.ASSISTANT)


def _draws_on(forgotten: Forgotten, reply: Message) -> bool:
    """Replies such as "Tea", which tell in a word of the memory that they were given."""
    if not (given := forgotten.retellings.key_terms & _marks(forgotten, reply)):
        return False
    turn = Message.objects.filter(traces=reply.trace_id).select_related("channel").first()
    return turn is None or bool(given - _marks(forgotten, turn))


def _marks(forgotten: Forgotten, message: Message) -> set[str]:
    return forgotten.retellings.marks(words_of(message))
