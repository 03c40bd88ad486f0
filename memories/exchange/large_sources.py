"""Reads the sources that may be larger than memory: chat exports, and our own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from memories.errors import Invalid
from memories.exchange.chats import chat_importers
from memories.exchange.files import json_stream
from memories.exchange.files.folders import Folder, Member
from memories.exchange.formats import native_json
from memories.exchange.records import Bundle, Hints, Place

# conversations.json, conversations-003.json, chat-export-1736418600.json
CHAT_FILE = re.compile(r"(?:conversations?|(?:all-)?chats?(?:[-_]export)?)[-_ \d()]*\.jsonl?", re.I)
# Matched on raw bytes without their zeros, which serves for UTF-16 too.
JSON_START = re.compile(rb'[\s\xef\xbb\xbf\xfe\xff]*(?:\[[\s\[]*)?\{\s*"')
CHAT_FIELD = re.compile(rb'"(?:mapping|chat_messages|messages|role|sender|from)"\s*:', re.I)
OURS = re.compile(rb'"format"\s*:\s*"%s"' % native_json.FORMAT.encode())
START_BYTES = 256 * 1024


def read_large(file: Member, hints: Hints) -> Bundle | None:
    """None for a file that is small, or of another kind."""
    if file.size <= json_stream.WHOLE_BYTES or hints.format not in ("", "json"):
        return None
    if OURS.search(_start(file)[:200]):
        bundle = Bundle("buzzsite")
        json_stream.check_size(file.size)
        json_stream.check_end(file)
        with json_stream.opened(file, hints, bundle.notes) as stream:
            native_json.read_stream(stream, bundle, hints)
        return bundle
    if not holds_chats(file, hints):
        return None
    read_chats({"": file}, bundle := Bundle(), hints)
    return bundle


def chat_files(folder: Folder, hints: Hints, *, by_name: bool) -> Folder:
    """Without `by_name`, any JSON file that holds chats."""

    def is_likely(path: PurePosixPath) -> bool:
        is_json = path.suffix.lower() in (".json", ".jsonl")
        return bool(CHAT_FILE.fullmatch(path.name)) if by_name else is_json

    likely = {name: folder[name] for name in sorted(folder) if is_likely(PurePosixPath(name))}
    json_stream.check_size(sum(file.size for file in likely.values()))
    found = {}
    for name, file in likely.items():
        with _naming(name):
            if holds_chats(file, hints):
                found[name] = file
    return found


def holds_chats(file: Member, hints: Hints) -> bool:
    if not CHAT_FIELD.search(_start(file)):
        return False
    json_stream.check_size(file.size)
    json_stream.check_end(file)
    with json_stream.opened(file, hints, []) as stream:
        items = (item for _, item in stream.records())
        first = list(islice(items, 1))
        return chat_importers.holds_chats(first) or chat_importers.holds_chats(
            [*first, *islice(items, chat_importers.TELLING)]
        )


def read_chats(files: Folder, bundle: Bundle, hints: Hints) -> None:
    def items() -> Iterator[tuple[Place, Any]]:
        for name, file in files.items():
            with _naming(name), json_stream.opened(file, hints, bundle.notes, name) as stream:
                yield from stream.records()

    chat_importers.read(items(), bundle, hints)


def _start(file: Member) -> bytes:
    start = file.start(START_BYTES).replace(b"\0", b"")
    return start if JSON_START.match(start) else b""


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        if name and name not in refusal.message:
            refusal.message = f"{name}: {refusal.message}"
        raise
