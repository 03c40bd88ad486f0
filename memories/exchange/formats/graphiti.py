"""Graphiti's facts, as its server returns them. One that has stopped being true is archived."""

from typing import Any

from memories.exchange.fields.rows import Row, add_rows, named_fields
from memories.exchange.fields.unused import beside, note_unused_fields
from memories.exchange.files.json_text import place_of
from memories.exchange.formats.mem0 import listed_in
from memories.exchange.records import Bundle, Hints
from memories.text.json import as_object

LISTS = ("facts", "edges")
AS_METADATA = ("uuid", "name", "group_id", "invalid_at", "expired_at")
USED = (*AS_METADATA, "fact", "valid_at", "created_at")


def has_facts(document: Any) -> bool:
    records = listed_in(document, LISTS)
    is_empty = isinstance(document, dict) and document.get("facts") == []
    return is_empty or any(
        isinstance(item, dict) and "fact" in named_fields(item) for item in records
    )


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    items = listed_in(document, LISTS)
    note_unused_fields(bundle, [*items, beside(items, document)], USED)
    records = [named_fields(as_object(item)) for item in items]
    # A group is usually one person's graph, and two people's are never mixed unasked.
    several = len({str(record["group_id"]) for record in records if record.get("group_id")}) > 1
    if several:
        bundle.notes.append("The facts are of several groups; each went to its own notebook.")
    rows = []
    for number, (item, record) in enumerate(zip(items, records, strict=True), 1):
        fields = {
            "text": record.get("fact"),
            "user_id": record.get("group_id") if several else None,
            "observed_at": record.get("valid_at"),
            "created_at": record.get("created_at"),
            "expires_at": record.get("invalid_at") or record.get("expired_at"),
            "metadata": {name: record[name] for name in AS_METADATA if record.get(name)},
        }
        rows.append(Row(place_of(item, number), fields))
    add_rows(bundle, rows, hints)
