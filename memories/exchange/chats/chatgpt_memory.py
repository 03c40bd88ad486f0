"""ChatGPT's saved memories and custom instructions, which its export holds only inside chats.

The traces are its writes to the `bio` tool, and the copies of the whole list and of the
instructions that some chats were given. They are replayed in the order of time, so what was
deleted or replaced there does not come back here.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from memories.errors import Invalid
from memories.exchange.chats.chatgpt import is_unremembered, role_of
from memories.exchange.chats.talk import word, words_in
from memories.exchange.fields.dates import read_date
from memories.exchange.fields.rows import Row
from memories.exchange.files.decoding import unix_lines
from memories.exchange.formats import lists
from memories.exchange.records import MOST_RECORDS, Bundle, Place, check_count
from memories.text.json import as_object
from memories.text.terms import terms

LONG_AGO = datetime.min.replace(tzinfo=UTC)
FORGET = re.compile(r"\s*(?:please )?(?:forget|delete|remove|erase)\b(?: that| about)?", re.I)
NOT_SAVED = re.compile(r"disabled|is full|not (?:been |be )?saved|failed|error", re.I)
FILLER = frozenset(terms("user user's memory memories information fact details everything"))
NUMBERED = re.compile(r"^\d+\. +(?:\[(\d{4}-\d\d-\d\d)\]\.? *)?", re.MULTILINE)
# What the person typed stands in a fence, after ChatGPT's own words about it.
FENCED = re.compile(r"\AThe user provided [^`]*```(.*)```\s*\Z", re.DOTALL)
PREAMBLE = re.compile(r"^(?:Follow the instructions below|All the following instructions) .*", re.M)
SETTINGS = {
    "fact": ("about_user_message", "user_profile"),
    "instruction": ("about_model_message", "user_instructions"),
}


class Trace(NamedTuple):
    at: datetime
    text: str
    place: Place


@dataclass
class SavedMemories:
    writes: list[Trace] = field(default_factory=list)
    # The newest copy of the whole list, and of each part of the custom instructions.
    copies: dict[str, Trace] = field(default_factory=dict)

    def gather(self, chat: dict[str, Any], messages: list[dict[str, Any]], place: Place) -> None:
        if is_unremembered(chat):
            return
        at = _time(chat) or LONG_AGO
        for message, reply in zip(messages, [*messages[1:], {}], strict=False):
            content = as_object(message.get("content"))
            typed = as_object(as_object(message.get("metadata")).get("user_context_message_data"))
            at = _time(message) or at
            if message.get("recipient") == "bio" and not _was_refused(reply):
                self.writes += [Trace(at, text, place) for text in _written(content)]
                check_count(len(self.writes), MOST_RECORDS, "records")
            elif listed := word(content.get("model_set_context")).strip():
                self._keep_newest("list", Trace(at, listed, place))
            elif typed or content.get("content_type") == "user_editable_context":
                for kind, (own, wrapped) in SETTINGS.items():
                    text = word(typed.get(own)) or _unwrapped(word(content.get(wrapped)))
                    self._keep_newest(kind, Trace(at, text, place))

    def rows(self, bundle: Bundle) -> Iterator[Row]:
        for kind in SETTINGS:
            if trace := self.copies.get(kind):
                setting = lists.Setting(is_rules=kind == "instruction")
                within, text = "custom instructions", unix_lines(trace.text)
                for place, fields in lists.rows(text, bundle, within=within, setting=setting):
                    yield Row(place, {**fields, "kind": kind, "created_at": _known(trace.at)})
        for trace, is_sure in self._replayed(bundle):
            doubt = {} if is_sure else {"state": "pending", "reason": "doubtful"}
            yield Row(trace.place, {"text": trace.text, "created_at": _known(trace.at), **doubt})

    def _keep_newest(self, name: str, trace: Trace) -> None:
        if name not in self.copies or trace.at >= self.copies[name].at:
            self.copies[name] = trace

    def _replayed(self, bundle: Bundle) -> Iterator[tuple[Trace, bool]]:
        """Each memory, and whether ChatGPT surely still has it."""
        listed = self.copies.get("list")
        events = [(trace.at, trace) for trace in self.writes]
        events += [(listed.at, trace) for trace in _items(listed)] if listed else []
        held: dict[str, tuple[Trace, bool]] = {}
        with_term: defaultdict[str, set[str]] = defaultdict(set)
        for at, trace in sorted(events, key=lambda event: event[0]):
            if not (order := FORGET.match(trace.text)):
                # One that a later list lacks was deleted or merged, or else the list was cut.
                held[trace.text] = (trace, not listed or at >= listed.at)
                for term in terms(trace.text):
                    with_term[term].add(trace.text)
                continue
            asked = set(terms(trace.text[order.end() :])) - FILLER
            shared = Counter(text for term in asked for text in with_term[term] if text in held)
            for text, count in shared.items():
                if count == len(asked):
                    bundle.skip(held.pop(text)[0].place, "ChatGPT later forgot this memory.")
                elif 2 * count >= len(asked):
                    held[text] = (held[text][0], False)
        if doubted := sum(not is_sure for _, is_sure in held.values()):
            bundle.notes.append(
                f"Saved memories that ChatGPT may have dropped since await review: {doubted:,}."
            )
        yield from held.values()


def _written(content: dict[str, Any]) -> list[str]:
    text = words_in(content.get("parts") or content.get("text"), Counter()).strip()
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"cmd": list(orders), "contents": list(texts)}:
                return [
                    f"Forget {each}" if FORGET.match(word(order)) else each
                    for order, each in zip(orders, map(word, texts), strict=False)
                    if each.strip()
                ]
    return [part.strip() for part in text.split("\n\n") if part.strip()]


def _was_refused(reply: dict[str, Any]) -> bool:
    answer = words_in(as_object(reply.get("content")).get("parts"), Counter())
    return role_of(reply) == "tool" and bool(NOT_SAVED.search(answer[:200]))


def _items(listed: Trace) -> Iterator[Trace]:
    first, *rest = NUMBERED.split(listed.text)
    for date, text in zip([None, *rest[::2]], [first, *rest[1::2]], strict=True):
        if text.strip():
            yield Trace(_time({"create_time": date}) or listed.at, text.strip(), listed.place)


def _unwrapped(text: str) -> str:
    return PREAMBLE.sub("", FENCED.sub(r"\1", text))


def _time(record: dict[str, Any]) -> datetime | None:
    with suppress(Invalid):
        return read_date(record.get("create_time") or None)
    return None


def _known(moment: datetime) -> datetime | None:
    return None if moment == LONG_AGO else moment
