"""Our own JSON export: the one format that keeps everything."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from memories.errors import Invalid
from memories.exchange.dates import write_date
from memories.exchange.json_text import place_of
from memories.exchange.records import Bundle, Core, Entry, Hints, Version
from memories.exchange.rows import TIMES, Row, add_rows, read_versions, read_word, whole_number

FORMAT = "buzzsite-export"
VERSION = 1
WRAPPING = 5  # The levels above a memory's metadata, which may itself be as deep as the limit.


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    if whole_number(document.get("version")) != VERSION:
        raise Invalid(
            f"This export has version {str(document.get('version'))[:20]}, and this Buzzsite "
            f"reads version {VERSION}. Upgrade Buzzsite to import it."
        )
    rows = []
    for notebook in _objects(document, "notebooks"):
        user_id = notebook.get("user_id")
        try:
            if versions := read_versions(notebook.get("core")):
                bundle.cores.append(
                    Core(versions, read_word(user_id, "user_id"), place_of(notebook))
                )
        except Invalid as error:
            bundle.skip(place_of(notebook), f"Core: {error}")
        for memory in _objects(notebook, "memories"):
            memory["user_id"] = user_id
            rows.append(Row(place_of(memory), memory))
    add_rows(bundle, rows, hints)


def write(bundle: Bundle) -> Iterator[str]:
    """One memory a line, so that an export can be searched and compared with ordinary tools."""
    cores = {core.user_id: core.versions for core in bundle.cores}
    notebooks: dict[str, list[Entry]] = {user_id: [] for user_id in cores}
    for entry in bundle.entries:
        notebooks.setdefault(entry.user_id, []).append(entry)
    yield f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n'
    yield f'  "agent": {_json(asdict(bundle.profile))},\n  "notebooks": ['
    for number, user_id in enumerate(sorted(notebooks)):
        core = [_version(version) for version in cores.get(user_id, ())]
        yield f'{"," if number else ""}\n    {{\n      "user_id": {_json(user_id or None)},\n'
        yield f'      "core": {_json(core)},\n      "memories": ['
        for position, entry in enumerate(notebooks[user_id]):
            yield f"{',' if position else ''}\n        {_json(fields_of(entry))}"
        yield "\n      ]\n    }"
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
        "metadata": entry.metadata,
        "origin": entry.origin,
        "confirmed": entry.confirmed,
        "reason": entry.reason or None,
        "replaces": entry.replaces or None,
        "version": entry.version,
        **{name: write_date(getattr(entry, name)) for name in TIMES},
        "revisions": [_version(revision) for revision in entry.revisions],
    }


def _version(version: Version) -> dict[str, Any]:
    fields = asdict(version)
    return fields | {name: write_date(fields[name]) for name in TIMES if name in fields}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _objects(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    found = parent.get(name)
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise Invalid(f"The export is damaged: {place_of(parent)} has no list of {name}.")
    return found
