"""Tells what a file, a folder or pasted text is, and hands it to its reader."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from memories.errors import Invalid
from memories.exchange import folders
from memories.exchange.buddy import stores
from memories.exchange.decoding import decode, unix_lines
from memories.exchange.formats import (
    claude,
    graph,
    lists,
    markdown,
    mem0,
    native,
    notes,
    snapshot,
    table,
)
from memories.exchange.json_text import parse_documents
from memories.exchange.records import MOST_PARTS, NO_HINTS, Bundle, Hints, check_count
from memories.exchange.report import printable
from memories.limits import IMPORT_BYTES

JSON_READERS: dict[str, Callable[[Any, Bundle, Hints], None]] = {
    "buzzsite": native.read,
    "buzz": snapshot.read,
    "claude": claude.read,
    "mcp": graph.read,
    "openmemory": mem0.read_openmemory,
    "mem0": mem0.read,
}
# What a person may insist on. JSON documents tell themselves apart.
TEXT_FORMATS = ("list", "csv", "json")
FORMAT_OF_SUFFIX = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json"}
LIST_SUFFIXES = {"", ".txt", ".text", ".md", ".markdown"}
SQLITE = b"SQLite format 3\x00"
# Not `[2025-01-09] - text`, `[[link]]` or `[ ] task`, with which a list may begin.
JSON_START = re.compile(r"""\s*(?:\{\s*["'}]|\[[\s\[]*[{"]|\[{3}|\[\s*\]\s*\Z)""")
FENCED = re.compile(r"(\s*)```\w*(\n.*)\n```\s*", re.DOTALL)
MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|svg|head|body)\b", re.IGNORECASE)


@contextmanager
def _printable_refusals() -> Iterator[None]:
    """A refusal may quote the source, and a lone surrogate in it could not even be sent."""
    try:
        yield
    except Invalid as refusal:
        refusal.message = printable(refusal.message)
        raise


@_printable_refusals()
def read_location(location: str, hints: Hints = NO_HINTS) -> Bundle:
    """Reads a path or a store's URL. Only the operator's command may call this."""
    if stores.is_url(location):
        return stores.read(location)
    path = Path(location).expanduser()
    try:
        if path.is_dir():
            return _read_folder(folders.on_disk(path), hints)
        with path.open("rb") as file:
            data = file.read(len(SQLITE))
            if data == SQLITE:
                return stores.read(stores.sqlite_url(path))
            folders.check_size(path.stat().st_size)
            data += file.read(IMPORT_BYTES)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return read_bytes(data, name=path.name, hints=hints)


@_printable_refusals()
def read_files(files: dict[str, bytes], hints: Hints = NO_HINTS) -> Bundle:
    """Reads one uploaded file, or several as a folder."""
    if len(files) > 1:
        return _read_folder(folders.in_memory(files), hints)
    [(name, data)] = files.items()
    return read_bytes(data, name=name, hints=hints)


@_printable_refusals()
def read_bytes(data: bytes, *, name: str = "", hints: Hints = NO_HINTS) -> Bundle:
    folders.check_size(len(data))
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) or name.lower().endswith(".zip"):
        return _read_folder(folders.zipped(data), hints)
    return _read_file(data, name, hints)


def _read_file(data: bytes, name: str, hints: Hints) -> Bundle:
    if data.startswith(SQLITE):
        raise Invalid("This is a database. Import it on the server, with `buzzsite import`.")
    bundle = Bundle()
    text = decode(data, encoding=hints.encoding, notes=bundle.notes)
    if not text.strip():
        raise Invalid("There is nothing to import: the source is empty.")
    if (fenced := FENCED.fullmatch(unix_lines(text))) and _is_data(fenced[2]):
        text = fenced[1] + fenced[2] + "\n"
    bundle.format = hints.format or _text_format(text, PurePosixPath(name))
    if bundle.format != "json":
        check_count(max(text.count("\n"), text.count("\r")), MOST_PARTS, "lines")
    match bundle.format:
        case "json":
            _read_json(unix_lines(text), bundle, hints)
        case "csv":
            table.read(text, bundle, hints)
        case "markdown":
            markdown.read(unix_lines(text), bundle, hints)
        case "memory.md":
            notes.read({name: unix_lines(text)}, bundle, hints)
        case _:
            lists.read(unix_lines(text), bundle, hints)
    return bundle


def _is_data(text: str) -> bool:
    return bool(JSON_START.match(text)) or table.looks_like_table(text)


def _text_format(text: str, path: PurePosixPath) -> str:
    suffix = path.suffix.lower()
    if JSON_START.match(text):
        return "json"
    if MARKUP.match(text):
        raise Invalid("This is a web page or XML, not an export. Was the download complete?")
    if markdown.is_export(text):
        return "markdown"
    if suffix in FORMAT_OF_SUFFIX:
        return FORMAT_OF_SUFFIX[suffix]
    if path.name.lower() == notes.INDEX or notes.has_front_matter(unix_lines(text[:65_536])):
        return "memory.md"
    if table.looks_like_table(text):
        return "csv"
    if suffix not in LIST_SUFFIXES:
        raise Invalid(
            f"{suffix[:20]} files are not a known format. "
            "If this one has a memory on each line, choose the list format (--format list)."
        )
    return "list"


def _read_json(text: str, bundle: Bundle, hints: Hints) -> None:
    wrapping = native.WRAPPING if native.FORMAT in text[:100] else 0
    documents = parse_documents(text, wrapping=wrapping)
    document = documents[0] if len(documents) == 1 else documents
    bundle.format = _json_format(document)
    JSON_READERS[bundle.format](document, bundle, hints)


def _json_format(document: Any) -> str:
    items = document if isinstance(document, list) else [document]
    records = mem0.records_in(document)
    match document:
        case {"format": native.FORMAT}:
            return "buzzsite"
        case {"format": snapshot.FORMAT}:
            return "buzz"
        case {"entities": list(), "relations": list()}:
            return "mcp"
        case {"memories": [{"content": _, "state": _}, *_]}:
            return "openmemory"
    if items and all(isinstance(item, dict) and item.keys() & claude.PARTS for item in items):
        return "claude"
    if records is None and any(map(graph.is_node, items)):
        return "mcp"
    if records is None:
        raise Invalid(
            "This JSON is not a known export, and has no records with a text, memory or content."
        )
    return "mem0"


def _read_folder(folder: folders.Folder, hints: Hints) -> Bundle:
    def named(wanted: str) -> list[str]:
        return [name for name in folder if PurePosixPath(name).name.lower() == wanted]

    exports, indexes = named("memories.json"), named(notes.INDEX)
    if len(exports) > 1:
        raise Invalid("There are several memories.json files here. Import one at a time.")
    if exports or (len(folder) == 1 and not indexes):
        [(name, data)] = folders.load(folder, exports or folder).items()
        return _read_file(data, name, hints)
    if len(indexes) > 1:
        indexes = [name for name in indexes if "/" not in name]
    if not indexes:
        raise Invalid("The folder or archive needs one memories.json or one MEMORY.md.")
    root = indexes[0][: -len(notes.INDEX)]
    wanted = [name for name in folder if name.startswith(root) and name.lower().endswith(".md")]
    bundle, files = Bundle("memory.md"), {}
    for name, data in folders.load(folder, wanted).items():
        try:
            text = decode(data, encoding=hints.encoding, notes=bundle.notes)
        except Invalid as error:
            raise Invalid(f"{name}: {error}") from None
        files[name.removeprefix(root)] = unix_lines(text)
    check_count(sum(text.count("\n") for text in files.values()), MOST_PARTS, "lines")
    notes.read(files, bundle, hints)
    return bundle
