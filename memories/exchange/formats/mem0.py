"""Lists of JSON records: mem0's results, OpenMemory's export, and anything shaped like them."""

from collections.abc import Iterator
from typing import Any

from memories.exchange.json_text import place_of
from memories.exchange.records import Bundle, Hints
from memories.exchange.rows import Row, add_rows, field_name

TEXT_FIELDS = ("text", "memory", "content")
CARRIED = (
    *("id", "user_id", "key", "kind", "state", "scope", "channel", "app", "pinned", "shareable"),
    *("metadata", "observed_at", "created_at", "updated_at"),
)
# A paused memory is one that its owner keeps out of recall, as an archived one is here.
OPENMEMORY_STATES = {"paused": "archived"}


def records_in(document: Any) -> list[Any] | None:
    """The document's records, if it has any with a text or is an empty list of them."""
    if isinstance(document, dict):
        listed = (document.get(name) for name in ("results", "memories"))
        document = next((found for found in listed if isinstance(found, list)), [document])
    if not isinstance(document, list):
        return None
    if all(isinstance(item, str) for item in document) or any(map(_text, document)):
        return document
    return None


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    add_rows(bundle, _rows(document, bundle), hints)


def read_openmemory(document: Any, bundle: Bundle, hints: Hints) -> None:
    apps = document.get("apps") if isinstance(document, dict) else None
    names = {
        str(app.get("id")): app.get("name")
        for app in (apps if isinstance(apps, list) else [])
        if isinstance(app, dict)
    }
    rows = []
    for place, fields in _rows(document, bundle, also=("app_id",)):
        state = str(fields["state"] or "").lower()
        changes = {
            "state": OPENMEMORY_STATES.get(state, state),
            "app": names.get(str(fields["app_id"]), fields["app"]),
            # An export is one person's, and its user_id is only a row number of that server.
            "user_id": None,
        }
        rows.append(Row(place, {**fields, **changes}))
    add_rows(bundle, rows, hints)


def _rows(document: Any, bundle: Bundle, also: tuple[str, ...] = ()) -> Iterator[Row]:
    if isinstance(document, dict) and document.get("next"):
        bundle.notes.append("This is one page of a longer list. Import the other pages too.")
    for number, item in enumerate(records_in(document) or [], 1):
        place = place_of(item, number)
        record = _named(item) if isinstance(item, dict) else {"text": item}
        if str(record.get("state")).lower() == "deleted" or record.get("deleted_at"):
            bundle.skip(place, "It was deleted in the tool it comes from.")
            continue
        fields = {name: record.get(name) for name in (*CARRIED, *also)}
        fields["text"] = next(filter(None, map(record.get, TEXT_FIELDS)), None)
        fields["topics"] = record.get("topics") or record.get("categories") or record.get("tags")
        yield Row(place, fields)


def _named(item: dict[str, Any]) -> dict[str, Any]:
    return {name if name.islower() else field_name(name): value for name, value in item.items()}


def _text(item: Any) -> bool:
    # A chat transcript also has `content`, but what was said is not a list of memories.
    if not isinstance(item, dict) or ("role" in item and "memory" not in item):
        return False
    return any(isinstance(_named(item).get(name), str) for name in TEXT_FIELDS)
