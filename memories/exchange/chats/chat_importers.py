"""Tells one tool's chats from another's, and hands each to its reader."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from memories.exchange.chats import chatgpt, claude, open_webui, plain, transcript
from memories.exchange.chats.chatgpt_memory import SavedMemories
from memories.exchange.chats.collecting import Collector
from memories.exchange.fields.rows import add_rows
from memories.exchange.records import Bundle, Hints, Place
from memories.text.json import as_object

TOOLS = (chatgpt, claude, open_webui)
WRAPPERS = ("conversations", "chats", "data", "items", "sessions", "results")
# So many items at the start of a long list show what it is.
TELLING = 50


def holds_chats(items: list[Any]) -> bool:
    is_chat = (_is_chat(item) or _wrapped(item) for item in items[:TELLING])
    return any(is_chat) or plain.is_answered(items)


def read(items: Iterable[tuple[Place, Any]], bundle: Bundle, hints: Hints) -> None:
    """Each item is a chat, one message of a chat, or an object that lists such."""
    collector, saved = Collector(bundle, hints), SavedMemories()
    losses = collector.losses
    for place, item in ((place, each) for place, it in items for each in _wrapped(it) or [it]):
        record = as_object(item)
        if chatgpt.is_chat(record):
            messages = chatgpt.messages_of(record, losses)
            saved.gather(record, messages, place)
            collector.keep(replace(chatgpt.read(record, messages, losses), place=place))
        elif claude.is_chat(record):
            collector.keep(replace(claude.read(record, losses), place=place))
        elif open_webui.is_chat(record):
            collector.keep(replace(open_webui.read(record, losses), place=place))
        else:
            collector.take_plain(place, item)
    collector.finish()
    add_rows(bundle, saved.rows(bundle), hints)


def read_transcript(text: str, bundle: Bundle, hints: Hints) -> None:
    talk, has_preface = transcript.read(text)
    if has_preface:
        bundle.skip(Place(1), "It stands above the conversation's first turn.")
    collector = Collector(bundle, hints)
    collector.keep(talk)
    collector.finish()


def _is_chat(item: Any) -> bool:
    return any(tool.is_chat(as_object(item)) for tool in TOOLS) or bool(plain.messages_in(item))


def _wrapped(item: Any) -> list[Any]:
    """What an object such as {"conversations": [...]} lists, unless it is itself one chat."""
    if not isinstance(item, dict) or _is_chat(item):
        return []
    lists = (found for found in map(item.get, WRAPPERS) if isinstance(found, list))
    return next((found for found in lists if holds_chats(found)), [])
