"""Turns chats, whichever tool they come from, into a bundle's conversations."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from memories import limits
from memories.errors import Invalid
from memories.exchange.chats import plain
from memories.exchange.chats.talk import Loss, Losses, Said, Talk
from memories.exchange.fields.dates import read_date, settle_order
from memories.exchange.fields.rows import field_name
from memories.exchange.fields.unused import note_unused
from memories.exchange.records import Bundle, Conversation, Hints, Place, Room, check_history
from memories.exchange.turns import Turn, Turns
from memories.text.json import as_object

SAFE_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
# So many characters always fit in a message.
LONGEST = limits.MESSAGE_BYTES // 4
MOST_FIELDS = 1000


class Collector:
    def __init__(self, bundle: Bundle, hints: Hints) -> None:
        self.bundle, self.hints = bundle, hints
        self.losses: Losses = Counter()
        self.kept: dict[tuple[str, str, str], Conversation] = {}
        # The chats of messages that stand alone, which may come in any order.
        self.loose: dict[tuple[str, str], Talk] = {}
        self.fields: dict[str, None] = {}
        self.count = self.off_record = 0
        self.format = ""

    def take_plain(self, place: Place, item: Any) -> None:
        """A chat that lists its messages, or one message of a chat."""
        if messages := plain.messages_in(item):
            talk = plain.heading(item, place, is_chat=True)
            self._note_fields(as_object(item))
            for message in messages:
                self._add(talk, message)
            self.keep(talk)
        elif plain.is_message(item):
            talk = plain.heading(item, place)
            self._add(self.loose.setdefault((talk.user_id, talk.id or talk.title), talk), item)
        else:
            self.bundle.skip(place, "It is neither a conversation nor a message.")

    def keep(self, talk: Talk, order: str = "") -> None:
        self.format = self.format or talk.format
        order = order or self._date_order([talk])
        began = self._date(talk.date, order)
        if not (turns := list(self._turns(talk, began, order))):
            self.losses[Loss.EMPTY] += 1
            return
        self.off_record += talk.off_record
        is_named = talk.format != plain.FORMAT and SAFE_ID.fullmatch(talk.id)
        conversation = Conversation(
            room=Room(f"{talk.format}/{talk.id if is_named else ''}", "dm"),
            turns=Turns(turns),
            user_id=talk.user_id,
            title=_one_line(talk.title),
            created_at=began or turns[0].created_at,
            mark="" if is_named else _mark(talk, turns),
            place=talk.place,
        )
        key = (talk.user_id, conversation.room.name, conversation.mark)
        if key not in self.kept or len(turns) > len(self.kept[key].turns):
            self.kept[key] = conversation
        check_history(len(self.kept), self.count)

    def finish(self) -> None:
        order = self._date_order(self.loose.values())
        while self.loose:
            self.keep(self.loose.pop(next(iter(self.loose))), order)
        bundle, conversations = self.bundle, list(self.kept.values())
        if self.format != plain.FORMAT:
            _address(conversations, bundle)
        bundle.format = self.format or plain.FORMAT
        bundle.conversations += conversations
        unused = (name for name in self.fields if field_name(name) not in plain.USED)
        note_unused(bundle, "fields", unused)
        if lost := [f"{loss} ({n:,})" for loss in Loss if (n := self.losses[loss])]:
            bundle.notes.append(f"Left out: {'; '.join(lost)}.")
        if self.off_record:
            bundle.notes.append(
                f"Chats that ChatGPT was not to remember are off the record: {self.off_record:,}."
            )

    def _add(self, talk: Talk, message: Any) -> None:
        plain.add(talk, message, self.losses)
        self._note_fields(as_object(message))
        check_history(len(self.loose), len(talk.said))

    def _note_fields(self, record: dict[str, Any]) -> None:
        if len(self.fields) < MOST_FIELDS:
            self.fields |= {name: None for name, value in record.items() if value}

    def _turns(self, talk: Talk, at: datetime | None, order: str) -> Iterator[Turn]:
        # Two names show that other people are there, and nothing says which is the person.
        crowded = len({s.name for s in talk.said if s.role == "user" and not s.by_guest} - {""}) > 1
        alone = len({s.name for s in talk.said if s.role == "user"}) == 1
        by_person = True
        for said in talk.said:
            at = self._date(said.date, order) or at
            name, text = _one_line(said.name), limits.UNSTORABLE.sub("\ufffd", said.text)
            if said.role == "user":
                by_person = alone or not (said.by_guest or (crowded and name))
            for part in _parts(text):
                self.count += 1
                yield Turn(
                    role=said.role,
                    content=part,
                    created_at=at,
                    details={"name": name} if name and said.role == "tool" else None,
                    speaker=name if said.role == "user" and not by_person else "",
                    by_person=by_person,
                    off_record=talk.off_record,
                )

    def _date_order(self, talks: Iterable[Talk]) -> str:
        said: Iterable[tuple[Place, Said]] = ((t.place, s) for t in talks for s in t.said)
        return self.hints.date_order or settle_order((place, s.date) for place, s in said)

    def _date(self, value: object, order: str) -> datetime | None:
        try:
            return read_date(value or None, order)
        except Invalid:
            self.losses[Loss.DATE] += 1
            return None


def _address(conversations: list[Conversation], bundle: Bundle) -> None:
    """One account is the person who imports. Of several, nothing says which is."""
    if len({conversation.user_id for conversation in conversations} - {""}) > 1:
        bundle.notes.append("The export holds several accounts; each went to its own notebook.")
        return
    for conversation in conversations:
        conversation.user_id = ""


def _mark(talk: Talk, turns: list[Turn]) -> str:
    """With an id or a date, the first message is enough, so a chat that has grown is known."""
    told = turns[:1] if talk.id or turns[0].created_at else turns
    said = [(turn.role, turn.content, str(turn.created_at)) for turn in told]
    return hashlib.sha256(ascii((talk.id, said)).encode()).hexdigest()


def _parts(text: str) -> list[str]:
    fits = len(text) <= LONGEST or len(text.encode()) <= limits.MESSAGE_BYTES
    parts = [text] if fits else [text[at : at + LONGEST] for at in range(0, len(text), LONGEST)]
    return [part for part in parts if part.strip()]


def _one_line(text: str) -> str:
    spaced = limits.CONTROL.sub(" ", limits.UNSTORABLE.sub("\ufffd", text[:1000]))
    return " ".join(spaced.split())[: limits.NAME_CHARS]
