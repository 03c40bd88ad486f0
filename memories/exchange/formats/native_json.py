"""Our own JSON export: the one format that keeps everything."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.dates import read_date, write_date
from memories.exchange.fields.rows import (
    TIMES,
    Row,
    add_rows,
    read_versions,
    read_word,
    whole_number,
)
from memories.exchange.files.json_stream import Stream
from memories.exchange.files.json_text import place_of
from memories.exchange.formats import native_channels
from memories.exchange.formats.native_parts import as_json, as_text, listed, objects
from memories.exchange.records import (
    MOST_RECORDS,
    Bundle,
    Core,
    Entry,
    File,
    Hints,
    Profile,
    check_count,
)

FORMAT = "buzzsite-export"
VERSION = 2
FILE_FIELDS = ("path", "text", "version", "created_at", "updated_at")
WRAPPING = 5  # The levels above a memory's metadata, which may itself be as deep as the limit.


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    _check_version(document.get("version"))
    if whole_number(document["version"]) != 1:
        channels = objects(document, "channels")
        native_channels.read(((place_of(each), each) for each in channels), bundle)
    _read_notebooks(document, bundle, hints)


def read_stream(stream: Stream, bundle: Bundle, hints: Hints) -> None:
    """The same, unpacking only a few messages at a time."""
    document = {}
    for key in stream.keys():  # noqa: SIM118 (it is no dict)
        if key == "channels":
            native_channels.read_stream(stream, bundle)
        else:
            document[key] = stream.value()
        if key == "version":
            _check_version(document[key])
    _read_notebooks(document, bundle, hints)


def _check_version(version: object) -> None:
    if whole_number(version) not in range(1, VERSION + 1):
        raise Invalid(
            f"This export has version {str(version)[:20]}, and this Buzzsite "
            f"reads up to version {VERSION}. Upgrade Buzzsite to import it."
        )


def _read_notebooks(document: dict[str, Any], bundle: Bundle, hints: Hints) -> None:
    match document:
        case {"agent": {"name": str(name)}}:
            bundle.profile = Profile(name)
    rows = []
    for notebook in objects(document, "notebooks"):
        user_id = notebook.get("user_id")
        try:
            if versions := read_versions(notebook.get("core")):
                bundle.cores.append(
                    Core(versions, read_word(user_id, "user_id"), place_of(notebook))
                )
        except Invalid as error:
            bundle.skip(place_of(notebook), f"Core: {error}")
        for position, memory in enumerate(objects(notebook, "memories"), 1):
            memory["user_id"] = user_id
            rows.append(Row(place_of(memory, position), memory))
        for file in objects(notebook, "files") if "files" in notebook else ():
            try:
                bundle.files.append(_file(file, user_id))
            except Invalid as error:
                bundle.skip(place_of(file), error)
    check_count(len(bundle.files), MOST_RECORDS, "records")
    add_rows(bundle, rows, hints)


def _file(fields: dict[str, Any], user_id: object) -> File:
    return File(
        path=read_word(fields.get("path"), "path"),
        text=read_word(fields.get("text"), "text"),
        user_id=read_word(user_id, "user_id"),
        version=whole_number(fields.get("version")) or 1,
        created_at=read_date(fields.get("created_at")),
        updated_at=read_date(fields.get("updated_at")),
        place=place_of(fields),
    )


def write(bundle: Bundle) -> Iterator[str]:
    """One record a line, so that an export can be searched and compared with ordinary tools."""
    cores = {core.user_id: core.versions for core in bundle.cores}
    entries, files = defaultdict(list), defaultdict(list)
    for entry in bundle.entries:
        entries[entry.user_id].append(entry)
    for file in bundle.files:
        files[file.user_id].append(as_json(file, *FILE_FIELDS))
    yield f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n'
    yield f'  "agent": {as_text(as_json(bundle.profile))},\n  "notebooks": ['
    for number, user_id in enumerate(sorted({*cores, *entries, *files})):
        core = [as_json(version) for version in cores.get(user_id, ())]
        yield f'{"," if number else ""}\n    {{\n      "user_id": {as_text(user_id or None)},\n'
        yield f'      "core": {as_text(core)},\n'
        yield from listed("memories", map(fields_of, entries[user_id]), ",\n")
        yield from listed("files", files[user_id], "\n    }")
    yield '\n  ],\n  "channels": ['
    yield from native_channels.write(bundle.conversations)
    yield "\n  ]\n}\n"


def fields_of(entry: Entry) -> dict[str, Any]:
    """An entry under the names that `rows.py` reads back."""
    room = entry.channel
    return {
        "id": entry.id,
        "text": entry.text,
        "key": entry.key or None,
        "kind": entry.kind,
        "state": entry.state,
        "scope": "channel" if room else "global",
        "channel": room and room.name,
        "channel_kind": room and room.kind,
        "channel_shared": room and room.shared,
        "app": entry.app or None,
        "topics": list(entry.topics),
        "pinned": entry.pinned,
        "shareable": entry.shareable,
        "for_end_users": entry.for_end_users,
        "said_openly": entry.said_openly,
        "metadata": entry.metadata,
        "origin": entry.origin,
        "confirmed": entry.confirmed,
        "reason": entry.reason or None,
        "replaces": entry.replaces or None,
        "outdated_by": entry.outdated_by or None,
        "version": entry.version,
        **{name: write_date(getattr(entry, name)) for name in (*TIMES, "expires_at")},
        "revisions": [as_json(revision) for revision in entry.revisions],
        "sources": [as_json(cited) for cited in entry.sources],
    }
