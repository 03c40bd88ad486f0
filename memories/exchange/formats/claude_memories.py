"""The `memories.json` of Claude's data export."""

from collections.abc import Iterator
from typing import Any

from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.fields.unused import note_unused_fields
from memories.exchange.files.decoding import unix_lines
from memories.exchange.files.json_text import place_of
from memories.exchange.formats import lists, notes
from memories.exchange.records import Bundle, Hints

PARTS = ("conversations_memory", "project_memories", "memory_files")


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    accounts = document if isinstance(document, list) else [document]
    if len(accounts) > 1:
        # A team's export: nothing says which account is the owner's.
        bundle.notes.append("The export holds several accounts; each went to its own notebook.")
    note_unused_fields(bundle, accounts, (*PARTS, "account_uuid"))
    rows = []
    for number, account in enumerate(accounts, 1):
        whose = account.get("account_uuid", f"claude-{number}") if len(accounts) > 1 else None
        for place, fields in _rows(account, bundle):
            rows.append(Row(place, {**fields, "user_id": whose}))
    add_rows(bundle, rows, hints)


def _rows(account: dict[str, Any], bundle: Bundle) -> Iterator[Row]:
    def part(name: str, shape: type) -> Any:
        found = account.get(name) or shape()
        if isinstance(found, shape):
            return found
        bundle.skip(place_of(account), f"Its {name} has a shape that is not known.")
        return shape()

    summary = unix_lines(part("conversations_memory", str))
    yield from lists.rows(summary, bundle, within="conversations_memory")
    for project, text in part("project_memories", dict).items():
        if not isinstance(text, str):
            bundle.skip(place_of(account), f"The memory of project {project} is not text.")
            continue
        for place, fields in lists.rows(unix_lines(text), bundle, within=f"project {project}"):
            yield Row(place, {**fields, "metadata": {"project": project}})
    yield from _file_rows(part("memory_files", list), bundle)


def _file_rows(listed: list[Any], bundle: Bundle) -> Iterator[Row]:
    files, dates = {}, {}
    note_unused_fields(bundle, listed, ("path", "content", "updated_at"))
    for number, file in enumerate(listed, 1):
        if not isinstance(file, dict) or not isinstance(file.get("content"), str):
            bundle.skip(place_of(file, number), "This memory file has no content.")
            continue
        name = str(file.get("path") or f"file-{number}").lstrip("/")
        files[name], dates[name] = unix_lines(file["content"]), file.get("updated_at")
    for name in files:
        for place, fields in notes.rows(name, files, bundle):
            yield Row(place, {**fields, "updated_at": dates[name] or fields.get("updated_at")})
