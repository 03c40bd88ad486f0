"""Says which of a source's fields an import leaves behind."""

from collections.abc import Collection, Iterable
from typing import Any

from memories.exchange.fields.rows import field_name
from memories.exchange.records import Bundle

MOST_NAMED = 20


def note_unused(bundle: Bundle, what: str, names: Iterable[str]) -> None:
    if not (left := list(dict.fromkeys(names))):
        return
    named = ", ".join(name[:60] for name in left[:MOST_NAMED])
    more = f", and {len(left) - MOST_NAMED:,} more" if len(left) > MOST_NAMED else ""
    bundle.notes.append(f"These {what} were not imported: {named}{more}.")


def beside(records: list[Any], document: Any) -> dict[str, Any]:
    """What the object that wraps a list of records holds apart from it."""
    is_wrapper = isinstance(document, dict) and any(v is records for v in document.values())
    return {name: v for name, v in document.items() if v is not records} if is_wrapper else {}


def note_unused_fields(bundle: Bundle, records: Iterable[Any], used: Collection[str]) -> None:
    """Of JSON objects. A field that is always empty is no loss."""
    filled = dict.fromkeys(
        name
        for record in records
        if isinstance(record, dict)
        for name, value in record.items()
        if value not in (None, "", [], {})
    )
    note_unused(bundle, "fields", (name for name in filled if field_name(name) not in used))
