"""What Buddy's memory and session rows mean, whichever store they are in."""

import ast
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.dates import read_date
from memories.exchange.fields.rows import Row, add_rows, read_word
from memories.exchange.records import NO_HINTS, Bundle, Conversation, Entry, Place, Room, Thread
from memories.exchange.turns import Turn, Turns
from memories.text.json import as_objects

KEY_PREFIX = "buddy/"
# Buddy files a memory under this name when its application names no user.
NOBODY = "default"
ROLES = {"user": "user", "assistant": "assistant", "model": "assistant", "tool": "tool"}

Found = tuple[str, Mapping[str, Any]]  # A table's name, and one row of it.


@dataclass(frozen=True, slots=True)
class MemoryRow:
    id: str
    user_id: str
    memory: dict[str, Any]
    created_at: datetime
    updated_at: datetime

    def document(self) -> dict[str, Any]:
        """The row as MongoDB, Redis and Firestore hold it."""
        return {
            "id": self.id,
            "user_id": self.user_id,
            "memory": self.memory,
            "created_at": int(self.created_at.timestamp()),
            "updated_at": int(self.updated_at.timestamp()),
        }


def is_buddys(columns: Iterable[str]) -> bool:
    names = set(columns)
    return {"user_id", "memory"} <= names and bool(names & {"id", "session_id"})


def read(found: Iterable[Found], bundle: Bundle) -> None:
    rows = []
    for table, row in found:
        place = Place(within=f"{table}, row {row.get('session_id') or row.get('id')}")
        try:
            if "session_id" in row:
                bundle.conversations.append(_conversation(row, place))
            else:
                rows.append(Row(place, _memory_fields(row)))
        except Invalid as error:
            bundle.skip(place, error)
    add_rows(bundle, rows, NO_HINTS)
    if bundle.conversations and not rows:
        bundle.notes.append("Only sessions were found here. Import Buddy's memory table too.")


def memory_rows(entries: list[Entry]) -> list[MemoryRow]:
    if {"", NOBODY} <= {entry.user_id for entry in entries}:
        raise Invalid(
            f"Buddy files the owner's memories under the user {NOBODY!r}, and an end user has "
            "that name too. Export their notebooks one at a time (--user-id)."
        )
    rows: dict[str, MemoryRow] = {}
    for entry in entries:
        row_id = entry.key.removeprefix(KEY_PREFIX) if entry.key.startswith(KEY_PREFIX) else ""
        # Ids are unique across users there, and in Firestore part of a path.
        if not row_id or row_id in rows or "/" in row_id:
            row_id = entry.id
        created = entry.created_at or datetime.now(UTC)
        updated = entry.updated_at or created
        # Any other key, or a time with a zone among Buddy's own naive ones, crashes it.
        memory: dict[str, Any] = {
            "memory_id": row_id,
            "memory": entry.text,
            "last_updated": (entry.observed_at or updated)
            .astimezone()
            .replace(tzinfo=None)
            .isoformat(),
        }
        if entry.topics:
            memory["topics"] = list(entry.topics)
        if isinstance(entry.metadata.get("input"), str):
            memory["input"] = entry.metadata["input"]
        rows[row_id] = MemoryRow(row_id, entry.user_id or NOBODY, memory, created, updated)
    return list(rows.values())


def _memory_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    memory = _dictionary(row.get("memory"))
    row_id = row.get("id") or memory.get("memory_id")
    updated = read_date(_local(memory.get("last_updated")) or row.get("updated_at"))
    # A row is as old as its copy into this store, and the memory in it may be older.
    created = min(filter(None, [read_date(row.get("created_at")), updated]), default=None)
    return {
        "text": memory.get("memory"),
        "id": row_id,
        "key": f"{KEY_PREFIX}{row_id}" if row_id else None,
        "user_id": _person(row),
        "topics": memory.get("topics") or [memory.get("topic")],
        "metadata": {"input": memory["input"]} if memory.get("input") else None,
        "observed_at": updated,
        "created_at": created,
        "updated_at": updated,
    }


def _local(moment: object) -> object:
    """Buddy writes its host's local time, with no zone. Ours is the best guess at which."""
    try:
        return datetime.fromisoformat(str(moment)).astimezone()
    except (ValueError, OverflowError):
        return moment


def _conversation(row: Mapping[str, Any], place: Place) -> Conversation:
    memory = _dictionary(row.get("memory") or {})
    session_id = read_word(row["session_id"], "session_id")
    # The row also holds the summaries of whoever else that process served.
    summary: Any = memory.get("summaries")
    for step in (row.get("user_id") or NOBODY, session_id, "summary"):
        summary = summary.get(step) if isinstance(summary, dict) else None
    runs = memory.get("runs")
    if isinstance(runs, dict):
        runs = runs.get(session_id)
    turns = [turn for run in as_objects(runs) for turn in _turns(run)]
    if not turns:
        raise Invalid("The session has no messages.")
    thread = Thread(summary=read_word(summary, "summary"), summary_through=len(turns))
    room = Room(KEY_PREFIX + session_id, "dm")
    return Conversation(room, Turns(turns), _person(row), threads=(thread,), place=place)


def _turns(run: dict[str, Any]) -> Iterator[Turn]:
    response = run.get("response")  # Classic runs keep their messages one level down.
    for message in as_objects((response if isinstance(response, dict) else run).get("messages")):
        role, content = ROLES.get(str(message.get("role"))), message.get("content")
        if isinstance(content, list):
            parts = (part.get("text") if isinstance(part, dict) else part for part in content)
            content = "\n".join(part for part in parts if isinstance(part, str))
        if (
            role
            and isinstance(content, str)
            and content.strip()
            and not message.get("from_history")
        ):
            name = read_word(message.get("tool_name"), "tool name") if role == "tool" else ""
            yield Turn(
                role=role,
                content=content,
                details={"name": name} if name else None,
                created_at=read_date(message.get("created_at") or run.get("created_at")),
            )


def _person(row: Mapping[str, Any]) -> str:
    user_id = read_word(row.get("user_id"), "user_id")
    return "" if user_id == NOBODY else user_id


def _dictionary(value: object) -> dict[str, Any]:
    # Old SQLite files hold a Python repr, which `literal_eval` reads without running it.
    for parse in (json.loads, ast.literal_eval):
        if isinstance(value, str):
            try:
                value = parse(value) or {}
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    if not isinstance(value, dict):
        raise Invalid("Its memory is neither a JSON object nor a Python dict.")
    return value
