"""LibreChat's memories, as its API lists them or as `mongoexport` writes them."""

from typing import Any

from memories.exchange.fields.rows import Row, add_rows, named_fields
from memories.exchange.fields.unused import beside, note_unused_fields
from memories.exchange.files.json_text import place_of
from memories.exchange.formats.mem0 import listed_in
from memories.exchange.records import Bundle, Hints
from memories.text.json import as_object

USED = ("user_id", "key", "value", "updated_at")
FEWEST_WORDS = 4  # A shorter value, such as "teal", says nothing without its key.


def is_record(item: Any) -> bool:
    names = named_fields(item).keys() if isinstance(item, dict) else set()
    return {"key", "value"} <= names and bool(names & {"user_id", "token_count", "updated_at"})


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    records, rows = listed_in(document), []
    note_unused_fields(bundle, [*records, beside(records, document)], USED)
    for number, item in enumerate(records, 1):
        record = named_fields(as_object(item))
        fields = {name: _plain(record.get(name)) for name in ("user_id", "key", "updated_at")}
        key, text = fields["key"], record.get("value")
        if key and isinstance(text, str) and 0 < len(text.split()) < FEWEST_WORDS:
            text = f"{str(key).replace('_', ' ')}: {text}"
        rows.append(Row(place_of(item, number), fields | {"text": text}))
    add_rows(bundle, rows, hints)


def _plain(value: Any) -> Any:
    """MongoDB wraps ids and dates: {"$oid": "…"}, {"$date": {"$numberLong": "…"}}."""
    while isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        [value] = value.values()
    return value
