"""Lists of JSON records: mem0's results, OpenMemory's export, and anything shaped like them."""

from collections.abc import Collection, Iterator
from typing import Any

from memories.exchange.fields.rows import (
    DELETED,
    DELETIONS,
    Row,
    add_rows,
    is_deleted,
    named_fields,
    read_metadata,
)
from memories.exchange.fields.subjects import SUBJECTS, about
from memories.exchange.fields.unused import beside, note_unused, note_unused_fields
from memories.exchange.files.json_text import place_of
from memories.exchange.records import Bundle, Hints

LISTS = ("results", "memories", "data", "items")
TEXT_FIELDS = ("text", "memory", "content")
TOPIC_FIELDS = ("topics", "categories", "tags")
CARRIED = (
    *("id", "user_id", "key", "kind", "state", "scope", "channel", "app", "pinned", "shareable"),
    *("metadata", "observed_at", "created_at", "updated_at", "archived_at", "expires_at"),
)
# We have no field for these, and an application may filter by them.
AS_METADATA = ("agent_id", "run_id", "actor_id", "app_id", "role", "expiration_date")
USED = {*TEXT_FIELDS, *TOPIC_FIELDS, *CARRIED, *AS_METADATA, *DELETIONS}
PAGING = ("next", "count")
# A paused memory is one that its owner keeps out of recall, as an archived one is here.
OPENMEMORY_STATES = {"paused": "archived"}


def listed_in(document: Any, names: Collection[str] = LISTS) -> list[Any]:
    """A document's records, whether it is their list, wraps it, or is the only one."""
    if isinstance(document, dict):
        lists = (value for name, value in named_fields(document).items() if name in names)
        return max(
            (found for found in lists if isinstance(found, list)), key=len, default=[document]
        )
    return document if isinstance(document, list) else [None]


def has_records(document: Any) -> bool:
    """Whether any has a text, or it is a list of texts, which may be empty."""
    records = listed_in(document)
    return all(isinstance(item, str) for item in records) or any(map(_has_text, records))


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    rows = list(_rows(document, bundle))
    if any((row["agent_id"] or row["run_id"]) and not row["user_id"] for _, row in rows):
        bundle.notes.append(
            "Some records name an agent or a run but no user. They go to the notebook that you "
            "import into, with those ids in their metadata."
        )
    add_rows(bundle, rows, hints)


def read_openmemory(document: Any, bundle: Bundle, hints: Hints) -> None:
    apps, categories = _names(document.get("apps")), _names(document.get("categories"))
    rows = []
    for place, fields in _rows(document, bundle, also=("apps", "categories", "category_ids")):
        state, ids = str(fields["state"] or "").lower(), fields["category_ids"]
        topics = [categories.get(str(each)) for each in ids] if isinstance(ids, list) else None
        changes = {
            "state": OPENMEMORY_STATES.get(state, state),
            "app": apps.get(str(fields["app_id"]), fields["app"]),
            "topics": topics or fields["topics"],
            "metadata": {name: v for name, v in fields["metadata"].items() if name != "app_id"},
            # An export is one person's, and its user_id is only a row number of that server.
            "user_id": None,
        }
        rows.append(Row(place, {**fields, **changes}))
    add_rows(bundle, rows, hints)


def _names(listed: Any) -> dict[str, Any]:
    records = listed if isinstance(listed, list) else []
    return {str(item.get("id")): item.get("name") for item in records if isinstance(item, dict)}


def _rows(document: Any, bundle: Bundle, also: tuple[str, ...] = ()) -> Iterator[Row]:
    records = listed_in(document)
    if isinstance(document, dict) and document.get("next"):
        bundle.notes.append("This is one page of a longer list. Import the other pages too.")
    rivals: list[str] = []
    used = {*USED, *PAGING, *also}
    for number, item in enumerate(records, 1):
        place = place_of(item, number)
        record = named_fields(item) if isinstance(item, dict) else {"text": item}
        is_gone = str(record.get("state")).lower() == "deleted" or record.get("deleted_at")
        if is_gone or is_deleted(record) or record.get("event") == "DELETE":
            bundle.skip(place, DELETED)
            continue
        fields = {name: record.get(name) for name in (*CARRIED, *AS_METADATA, *also)}
        for ours, theirs in (("text", TEXT_FIELDS), ("topics", TOPIC_FIELDS)):
            fields[ours] = first = next(filter(None, map(record.get, theirs)), None)
            rivals += (name for name in theirs if record.get(name) and record[name] != first)
        subject = next((name for name in SUBJECTS if isinstance(record.get(name), str)), None)
        if subject and isinstance(text := fields["text"], str):
            fields["text"] = about(record[subject], text)
            used.add(subject)
        fields["expires_at"] = fields["expires_at"] or fields["expiration_date"]
        kept = {name: record[name] for name in AS_METADATA if record.get(name)}
        fields["metadata"] = kept | read_metadata(fields["metadata"])
        yield Row(place, fields)
    note_unused_fields(bundle, [*records, beside(records, document)], used)
    note_unused(bundle, "second texts or topics of a record", rivals)


def _has_text(item: Any) -> bool:
    # A chat transcript also has `content`, but what was said is not a list of memories.
    if not isinstance(item, dict) or ("role" in item and "memory" not in item):
        return False
    return any(isinstance(named_fields(item).get(name), str) for name in TEXT_FIELDS)
