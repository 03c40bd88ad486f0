"""Holds imported records to the limits of any other write, and keeps credentials out."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from memories import limits
from memories.errors import Invalid, Refusal
from memories.exchange.records import Bundle, Conversation, Core, Earlier, Entry, File
from memories.exchange.turns import Turn
from memories.text.credentials import find_credential_under, mask_credentials

R = TypeVar("R", Entry, Core, Conversation, File)


def screen(bundle: Bundle) -> Bundle:
    """A copy in which whatever may not be stored has moved to `skipped`."""
    passed = replace(bundle, skipped=list(bundle.skipped), notes=list(bundle.notes))
    passed.entries = _passing(bundle.entries, _screen_entry, passed)
    passed.cores = _passing(bundle.cores, _screen_core, passed)
    passed.files = _passing(bundle.files, _screen_file, passed)
    passed.conversations = _passing(bundle.conversations, _screen_conversation, passed)
    return passed


def _passing(records: list[R], check: Callable[[R, Bundle], R], bundle: Bundle) -> list[R]:
    passed = []
    for record in records:
        try:
            limits.check_name(record.user_id, field="user_id", blank=True)
            passed.append(check(record, bundle))
        except Refusal as refusal:
            about = f" ({refusal.field})" if refusal.field not in (None, "text") else ""
            bundle.skip(record.place, refusal.message + about)
    return passed


def _screen_entry(entry: Entry, bundle: Bundle) -> Entry:
    limits.check_name(entry.key, field="key", blank=True)
    limits.check_name(entry.app, field="app", blank=True)
    wordings: list[Entry | Earlier] = [entry, *entry.revisions]
    for wording in wordings:
        limits.check_text(wording.text, field="text", limit=limits.MEMORY_BYTES)
        if len(wording.topics) > limits.TOPICS:
            raise Invalid(f"A memory may have {limits.TOPICS} topics at most.")
        for topic in wording.topics:
            limits.check_name(topic, field="topics")
            _refuse_credential(topic)
        _refuse_credential(wording.text, under=entry.key)
    _refuse_credential(entry.app)
    if entry.channel:
        limits.check_name(entry.channel.name, field="channel")
    for cited in entry.sources:
        limits.check_text(cited.evidence, field="evidence", limit=limits.MESSAGE_BYTES, blank=True)
    if entry.sources:
        masked = (replace(c, evidence=mask_credentials(c.evidence)) for c in entry.sources)
        entry = replace(entry, sources=tuple(masked))
    if not entry.metadata:
        return entry
    limits.check_json(entry.metadata, field="metadata", limit=limits.MEMORY_BYTES)
    # NaN and Infinity are not JSON, and would spoil every reply and export that held them.
    metadata = json.loads(json.dumps(entry.metadata), parse_constant=lambda _: None)
    # Buddy keeps the whole message that a memory came from, and that may hold more than it does.
    clean = {
        name: value for name, value in metadata.items() if not find_credential_under(name, value)
    }
    if len(clean) < len(metadata):
        bundle.notes.append("Metadata that held a credential was left out; its memory was kept.")
    return entry if clean == entry.metadata else replace(entry, metadata=clean)


def _screen_core(core: Core, bundle: Bundle) -> Core:
    for version in core.versions:
        limits.check_text(version.text, field="core", limit=limits.MEMORY_BYTES, blank=True)
        _refuse_credential(version.text)
    return core


def _screen_file(file: File, bundle: Bundle) -> File:
    limits.check_text(file.text, field="file", limit=limits.FILE_BYTES)
    return file


def _screen_conversation(conversation: Conversation, bundle: Bundle) -> Conversation:
    room = conversation.room
    limits.check_name(room.name, field="channel")
    limits.check_name(conversation.title, field="title", blank=True)
    if room.shared and room.kind == "dm":
        raise Invalid("A DM cannot be shared.")
    if conversation.turns.people and not room.shared:
        raise Invalid("Only a shared room holds the messages of several notebooks.")
    for version in conversation.canvas:
        limits.check_text(version.text, field="canvas", limit=limits.FILE_BYTES, blank=True)
    for thread in conversation.threads:
        limits.check_name(thread.thread, field="thread", limit=limits.THREAD_CHARS, blank=True)
        for text in (thread.summary, thread.task):
            limits.check_text(text, field="summary", limit=limits.MESSAGE_BYTES, blank=True)
    for turn in conversation.turns:
        _screen_turn(turn)
    return replace(
        conversation,
        title=mask_credentials(conversation.title)[: limits.NAME_CHARS],
        threads=tuple(
            replace(t, summary=mask_credentials(t.summary), task=mask_credentials(t.task))
            for t in conversation.threads
        ),
    )


def _screen_turn(turn: Turn) -> None:
    limits.check_text(turn.content, field="message", limit=limits.MESSAGE_BYTES, blank=True)
    for name in filter(None, (turn.speaker, turn.turn_of, turn.user_id)):
        limits.check_name(name, field="speaker")
    for thread in filter(None, (turn.thread, turn.session)):
        limits.check_name(thread, field="thread", limit=limits.THREAD_CHARS)
    if turn.details:
        limits.check_json(turn.details, field="details", limit=limits.REQUEST_BYTES)


def _refuse_credential(text: str, *, under: str = "") -> None:
    if what := find_credential_under(under, text):
        raise Invalid(f"It holds {what}, and credentials are never stored.")
