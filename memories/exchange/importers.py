"""Tells what a file, a folder or pasted text is, and hands it to its reader."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from memories.errors import Invalid
from memories.exchange import large_sources
from memories.exchange.buddy import stores
from memories.exchange.chats import chat_importers, transcript
from memories.exchange.fields.unused import note_unused
from memories.exchange.files import folders
from memories.exchange.files.decoding import decode, unix_lines
from memories.exchange.files.json_text import parse_documents, place_of
from memories.exchange.formats import (
    buzz_snapshot,
    claude_memories,
    csv_table,
    excel,
    front_matter,
    graphiti,
    letta,
    librechat,
    lists,
    mcp_graph,
    mem0,
    mem0_markdown,
    native_json,
    native_markdown,
    note_names,
    notes,
)
from memories.exchange.records import MOST_PARTS, NO_HINTS, Bundle, Hints, Place, check_count
from memories.exchange.relay import relays
from memories.exchange.report import printable
from memories.limits import IMPORT_BYTES

JSON_READERS: dict[str, Callable[[Any, Bundle, Hints], None]] = {
    "buzzsite": native_json.read,
    "buzz": buzz_snapshot.read,
    "claude": claude_memories.read,
    "chats": lambda document, bundle, hints: chat_importers.read(_items(document), bundle, hints),
    "mcp": mcp_graph.read,
    "openmemory": mem0.read_openmemory,
    "letta": letta.read,
    "librechat": librechat.read,
    "graphiti": graphiti.read,
    "mem0": mem0.read,
}
# What a person may insist on. JSON documents tell themselves apart.
TEXT_FORMATS = ("list", "csv", "json")
FORMAT_OF_SUFFIX = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".af": "json"}
LIST_SUFFIXES = {"", ".txt", ".text"}
MARKDOWN_SUFFIXES = {".md", ".markdown"}
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
SQLITE = b"SQLite format 3\x00"
# Not `[2025-01-09] - text`, `[[link]]` or `[ ] task`, with which a list may begin.
JSON_START = re.compile(
    r"""\s*(?:\{\s*["'}]|\[[\s\[]*[{"]|\[{3}|\[\s*\]\s*\Z|"\{(?:\\[nrt]| )*\\")"""
)
FENCED = re.compile(r"(\s*)```\w*(\n.*)\n```\s*", re.DOTALL)
MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|svg|head|body)\b", re.IGNORECASE)
WHAT_TO_BRING = (
    "Bring a list with a memory on each line, Markdown notes, a table or JSON records with a text "
    "column, or one of the exports that docs/import-sources.md lists."
)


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
    """Reads a path, or the URL of a store or a relay. Only the operator's command may call this."""
    if relays.is_url(location):
        return relays.read(location)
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
            if not path.is_file():  # A pipe can be read only once.
                return read_bytes(data + file.read(IMPORT_BYTES), name=path.name, hints=hints)
        return _read_source(folders.file_on_disk(path), path.name, hints)
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename or path}: {error.strerror}.") from None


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
    return _read_source(folders.file_in_memory(data), name, hints)


def _read_source(source: folders.Member, name: str, hints: Hints) -> Bundle:
    if source.start(4) in ZIP or name.lower().endswith(".zip"):
        with source.open() as file:
            folder = folders.zipped(file)
            if not folder.keys() & folders.OFFICE_PARTS:
                return _read_folder(folder, hints)
    return _read_file(source, name, hints)


def _read_file(file: folders.Member, name: str, hints: Hints) -> Bundle:
    if large := large_sources.read_large(file, hints):
        return large
    data = file.load()
    if data.startswith(SQLITE):
        raise Invalid("This is a database. Import it on the server, with `buzzsite import`.")
    if data.startswith(ZIP):
        if excel.PART not in (folder := folders.zipped(io.BytesIO(data))):
            raise Invalid("This is a document or a nested archive. Save it as CSV or plain text.")
        return excel.read(data, folder, hints)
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
            csv_table.read(text, bundle, hints)
        case "markdown":
            native_markdown.read(unix_lines(text), bundle, hints)
        case "memory.md":
            notes.read({name: unix_lines(text)}, bundle, hints)
        case "chats":
            chat_importers.read_transcript(unix_lines(text), bundle, hints)
        case _:
            lists.read(unix_lines(text), bundle, hints)
    return bundle


def _is_data(text: str) -> bool:
    return bool(JSON_START.match(text)) or csv_table.looks_like_table(text)


def _text_format(text: str, path: PurePosixPath) -> str:
    suffix = path.suffix.lower()
    if JSON_START.match(text):
        return "json"
    if MARKUP.match(text):
        raise Invalid("This is a web page or XML, not an export. Was the download complete?")
    if native_markdown.is_export(text):
        return "markdown"
    if suffix in FORMAT_OF_SUFFIX:
        return FORMAT_OF_SUFFIX[suffix]
    text = unix_lines(text)
    top = text[:65_536]
    if note_names.is_known(str(path)) or front_matter.is_in(top) or mem0_markdown.is_export(top):
        return "memory.md"
    if csv_table.looks_like_table(text):
        return "csv"
    if suffix in MARKDOWN_SUFFIXES:
        return "memory.md"
    if suffix not in LIST_SUFFIXES:
        raise Invalid(
            f"{suffix[:20]} files are not a known format. {WHAT_TO_BRING} "
            "If this one has a memory on each line, choose the list format (--format list)."
        )
    return "chats" if transcript.is_transcript(text) else "list"


def _read_json(text: str, bundle: Bundle, hints: Hints) -> None:
    wrapping = native_json.WRAPPING if native_json.FORMAT in text[:100] else 0
    documents = parse_documents(text, wrapping=wrapping)
    match documents:
        case [str(inner)] if JSON_START.match(inner):  # Letta encodes some of its files twice.
            documents = parse_documents(inner)
    document = documents[0] if len(documents) == 1 else documents
    bundle.format = _json_format(document)
    JSON_READERS[bundle.format](document, bundle, hints)


def _json_format(document: Any) -> str:
    items = document if isinstance(document, list) else [document]
    records = mem0.listed_in(document, (*mem0.LISTS, "messages"))
    match document:
        case {"format": native_json.FORMAT}:
            return "buzzsite"
        case {"format": buzz_snapshot.FORMAT}:
            return "buzz"
        case {"entities": list(), "relations": list()}:
            return "mcp"
        case {"memories": [{"content": _, "state": _}, *_]}:
            return "openmemory"
    if letta.is_agent_file(document):
        return "letta"
    if items and all(
        isinstance(item, dict) and item.keys() & claude_memories.PARTS for item in items
    ):
        return "claude"
    if chat_importers.holds_chats(items):
        return "chats"
    if mem0.has_records(document):
        return "mem0"
    if any(map(mcp_graph.is_node, items)):
        return "mcp"
    if any(map(librechat.is_record, records)):
        return "librechat"
    if graphiti.has_facts(document):
        return "graphiti"
    first = next((item for item in records if isinstance(item, dict)), {})
    fields = f" Its fields are {', '.join(name[:30] for name in list(first)[:8])}." if first else ""
    raise Invalid(f"This JSON is not a known export.{fields} {WHAT_TO_BRING}")


def _items(document: Any) -> list[tuple[Place, Any]]:
    items = document if isinstance(document, list) else [document]
    return [(place_of(item, position), item) for position, item in enumerate(items, 1)]


def _read_folder(folder: folders.Folder, hints: Hints) -> Bundle:
    names = {name: PurePosixPath(name).name.lower() for name in folder}
    exports = [name for name in folder if names[name] == "memories.json"]
    if len(exports) > 1:
        raise Invalid("There are several memories.json files here. Import one at a time.")
    chats = large_sources.chat_files(folder, hints, by_name=True)
    # The notes in a chat export are files that its chats were about.
    has_notes = not exports and (not chats or "memory.md" in names.values())
    chosen = note_names.choose(folder) if has_notes else {}
    bundle, taken = Bundle(), set[str]()
    if exports or (len(folder) == 1 and not chats and not any(map(note_names.is_known, chosen))):
        [name] = taken = set(exports or folder)
        bundle = _read_file(folder[name], name, hints)
    elif chosen:
        bundle, taken = _read_notes(folder, chosen, hints), set(chosen)
    elif not (chats := chats or large_sources.chat_files(folder, hints, by_name=False)):
        raise Invalid(_why_nothing(set(names.values())))
    if chats:
        large_sources.read_chats(chats, bundle, hints)
    left = folder.keys() - taken - chats.keys()
    note_unused(bundle, "files", sorted(left, key=lambda name: (name.count("/"), name)))
    return bundle


def _why_nothing(names: set[str]) -> str:
    if "conversations.json" in names:
        return "Its conversations.json holds no conversations. Is it the right account's export?"
    if any(name.endswith(".zip") for name in names):
        return "It holds other ZIP archives. Unpack it, and import the one with the conversations."
    return (
        "The folder or archive holds no conversations.json, memories.json, MEMORY.md, or other "
        "Markdown notes or rules. Import the file that holds the memories by itself."
    )


def _read_notes(folder: folders.Folder, chosen: dict[str, str], hints: Hints) -> Bundle:
    bundle, files = Bundle("memory.md"), {}
    for name, data in folders.load(folder, chosen).items():
        try:
            text = decode(data, encoding=hints.encoding, notes=bundle.notes)
        except Invalid as error:
            raise Invalid(f"{name}: {error}") from None
        files[name if chosen[name] in files else chosen[name]] = unix_lines(text)
    check_count(sum(text.count("\n") for text in files.values()), MOST_PARTS, "lines")
    notes.read(files, bundle, hints)
    return bundle
