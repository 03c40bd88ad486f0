"""Agents' files of notes and rules: a MEMORY.md folder, CLAUDE.md, USER.md or Cursor's rules."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import unquote

from memories.exchange.chats import transcript
from memories.exchange.chats.chat_importers import read_transcript
from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.files.folders import composed
from memories.exchange.formats import (
    front_matter,
    lists,
    mem0_markdown,
    native_markdown,
    note_names,
)
from memories.exchange.prose.dating import past_day_in
from memories.exchange.records import Bundle, Core, Hints, Place, Version

POINTER = re.compile(r"\[[^\]]*\]\((?:\./)?([^():]+\.md)\)")  # [Title](file.md) - what it holds
KIND_OF_TYPE = {"feedback": "instruction", "instruction": "instruction", "preference": "preference"}
# How Cursor, Claude Code and Copilot name the files that a rule is for.
SCOPES = ("globs", "paths", "applyto")
EVERY_FILE = {"*", "**", "**/*", "*.*", "**/*.*"}
STRUCTURE = re.compile(r"^(?:#{1,6} |[-*+] )", re.MULTILINE)
COMMENT = re.compile(r"(?s)(```.*?(?:```|\Z)|`[^`\n]*`)|[ \t]*<!--.*?(?:-->\n?|\Z)")


def read(files: Mapping[str, str], bundle: Bundle, hints: Hints) -> None:
    add_rows(
        bundle, chain.from_iterable(_file(name, files, bundle, hints) for name in files), hints
    )


def _file(name: str, files: Mapping[str, str], bundle: Bundle, hints: Hints) -> Iterator[Row]:
    text, place = files[name], Place(within=name)
    if native_markdown.is_export(text):
        yield from native_markdown.rows(text, bundle, within=name)
    elif mem0_markdown.is_export(text):
        yield from mem0_markdown.rows(text, within=name)
    elif note_names.is_persona(name) and len(files) == 1:
        bundle.cores.append(Core((Version(1, front_matter.split(text).body.strip()),), place=place))
    elif note_names.is_persona(name):
        bundle.skip(place, "It is the agent's persona. Import it by itself to make it core.")
    elif not note_names.is_rules(name) and transcript.is_transcript(text):
        if len(files) == 1:
            read_transcript(text, bundle, hints)
        else:
            bundle.skip(place, "It is a conversation. Import it by itself to keep it as history.")
    else:
        yield from rows(name, files, bundle)


def rows(name: str, files: Mapping[str, str], bundle: Bundle) -> Iterator[Row]:
    path = PurePosixPath(name)
    properties, body, first_line = front_matter.split(files[name])
    front = {label.lower(): value for label, value in properties.items()}
    is_cursors = path.suffix.lower() == ".mdc" or bool(front.keys() & {"alwaysapply", *SCOPES})
    is_rules = is_cursors or note_names.is_rules(name)
    is_known = is_rules or note_names.is_known(name)
    about = {
        "metadata": properties,
        "created_at": front.get("created") or front.get("date") or past_day_in(path.name),
        "updated_at": front.get("updated") or front.get("modified"),
    }
    if front and not is_known and (front.keys() & {"name", "type"} or not STRUCTURE.search(body)):
        yield Row(Place(1, name), about | _topic(path, front, body))
        return
    setting = lists.Setting(
        is_document=True,
        is_rules=is_rules,
        subject=_scope(path, front) if is_rules else "",
        name="" if is_known else path.stem,
        first_line=first_line,
    )
    source = body.split("\n")
    for place, fields in lists.rows(body, bundle, within=name, setting=setting):
        line = lists.MARKER.sub("", source[(place.line or first_line) - first_line])
        if is_rules or not (pointer := POINTER.match(line.lstrip("*_"))):
            fields = about | {label: value for label, value in fields.items() if value}
            yield Row(place, fields | ({"kind": "instruction"} if is_cursors else {}))
        elif composed(posixpath.normpath(path.parent / unquote(pointer[1]))) not in files:
            bundle.skip(place, f"It points to {pointer[1][:100]}, which did not come with it.")


def _scope(path: PurePosixPath, front: dict[str, str]) -> str:
    """A rule for some files or for one folder must not become a rule for all."""
    globs = next(filter(None, map(front.get, SCOPES)), "")
    if globs and globs not in EVERY_FILE and front.get("alwaysapply", "").lower() != "true":
        return f"In {globs[:200]}:"
    folder = note_names.governed_folder(path)
    return f"In {folder}/:" if folder else ""


def _topic(path: PurePosixPath, front: dict[str, str], body: str) -> dict[str, object]:
    """A topic file is one memory, as the agent that wrote it meant."""
    return {
        "text": COMMENT.sub(lambda found: found[1] or "", body).strip() or front.get("description"),
        "key": str(path).removesuffix(path.suffix) if path.name else None,
        "kind": KIND_OF_TYPE.get(front.get("type", "").lower()),
        "topics": [front.get("type")],
    }
