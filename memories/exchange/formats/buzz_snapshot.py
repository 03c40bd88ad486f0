"""Buzz agent snapshots (`.agent.json`). A slug is our key, and the slug `core` is core."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.rows import Row, add_rows, whole_number
from memories.exchange.fields.unused import note_unused_fields
from memories.exchange.files.json_text import place_of
from memories.exchange.records import Bundle, Core, Entry, Hints, Version

FORMAT = "buzz-agent-snapshot"
VERSION = 1
SLUG = re.compile(r"mem(?:/[a-z0-9][a-z0-9_-]{0,63})+")
LONGEST_SLUG = 255


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    if whole_number(document.get("version")) != VERSION:
        raise Invalid(f"Only version {VERSION} of Buzz's snapshots can be imported.")
    memory = document.get("memory") or {}
    entries = memory.get("entries") or [] if isinstance(memory, dict) else None
    if not isinstance(entries, list):
        raise Invalid("The snapshot is damaged: its memory has no list of entries.")
    if not entries:
        bundle.notes.append("The snapshot was saved without memory.")
    bundle.notes.append("Only memory is imported: the agent keeps its own instructions and model.")
    note_unused_fields(bundle, entries, ("slug", "body"))
    rows = []
    for number, entry in enumerate(entries, 1):
        place = place_of(entry, number)
        match entry:
            case {"slug": "core", "body": str(body)}:
                bundle.cores.append(Core((Version(1, body),), place=place))
            case {"slug": str(slug), "body": body} if is_slug(slug):
                rows.append(Row(place, {"text": body, "key": slug}))
            case _:
                bundle.skip(place, "It needs a body, and a slug that is core or like mem/a-name.")
    add_rows(bundle, rows, hints)


def write(bundle: Bundle) -> Iterator[str]:
    """Takes one notebook's core and the entries that may travel."""
    entries = [{"slug": "core", "body": core.text} for core in bundle.cores if core.text]
    level = "everything" if bundle.entries else "core" if entries else "none"
    entries += [{"slug": slug, "body": entry.text} for slug, entry in slugged(bundle.entries)]
    profile = bundle.profile
    snapshot = {
        "format": FORMAT,
        "version": VERSION,
        "definition": {"name": profile.name, "systemPrompt": profile.instructions}
        | ({"model": profile.model} if profile.model else {}),
        "profile": {"displayName": profile.name},
        "memory": {"level": level} | ({"entries": entries} if entries else {}),
    }
    yield json.dumps(snapshot, ensure_ascii=False, indent=2) + "\n"


def slugged(entries: list[Entry]) -> Iterator[tuple[str, Entry]]:
    taken = {entry.key for entry in entries if is_slug(entry.key)}
    for entry in entries:
        yield entry.key if is_slug(entry.key) else _new_slug(entry, taken), entry


def is_slug(key: str) -> bool:
    return len(key) <= LONGEST_SLUG and bool(SLUG.fullmatch(key))


def _new_slug(entry: Entry, taken: set[str]) -> str:
    plain = unicodedata.normalize("NFKD", entry.key).encode("ascii", "ignore").decode().lower()
    parts = [re.sub(r"[^a-z0-9_]+", "-", part).strip("-_")[:64] for part in plain.split("/")]
    slug = "/".join(["mem", *filter(None, parts)])
    if not is_slug(slug) or slug in taken:
        slug = f"mem/{entry.id}"
    taken.add(slug)
    return slug
