"""Checks and converts what readers find, so that every format is as lenient and as strict."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

from memories.errors import Invalid
from memories.exchange.fields.dates import read_date, settle_order
from memories.exchange.records import (
    MOST_RECORDS,
    Bundle,
    Cited,
    Earlier,
    Entry,
    Hints,
    Place,
    Room,
    Version,
    check_count,
)
from memories.text.json import as_objects

KINDS = ("fact", "preference", "mapping", "instruction")
STATES = ("active", "pending", "archived")
TIMES = ("observed_at", "created_at", "updated_at", "last_used_at", "archived_at")
# Spreadsheets translate TRUE and FALSE.
YES = {"true", "yes", "y", "t", "1", "1.0", "x", "on", "✓", "wahr", "vrai", "verdadero", "vero"}
NO = {"false", "no", "n", "f", "0", "0.0", "-", "off", "falsch", "faux", "falso"}
ENDED = ("deleted", "removed", "disabled", "inactive", "obsolete", "outdated", "superseded")
ENDINGS = tuple(name for word in ENDED for name in (word, f"is_{word}", f"{word}_at"))
SWITCHES = ("enabled", "is_enabled", "active", "is_active")
DELETIONS = (*ENDINGS, *SWITCHES)
DELETED = "It was deleted or switched off where it comes from."


class Row(NamedTuple):
    """A would-be memory: values as the source gave them, under our field names."""

    place: Place
    fields: Mapping[str, Any]


def add_rows(bundle: Bundle, rows: Iterable[Row], hints: Hints) -> None:
    rows = list(islice(rows, MOST_RECORDS + 1))
    check_count(len(rows), MOST_RECORDS, "records")
    order = hints.date_order or settle_order(
        (place, fields.get(name)) for place, fields in rows for name in (*TIMES, "expires_at")
    )
    for row in rows:
        try:
            bundle.entries.append(_entry(row, order))
        except Invalid as error:
            bundle.skip(row.place, error)


def field_name(label: str) -> str:
    """`Created At`, `created-at` and `createdAt` are all `created_at`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def named_fields(record: dict[str, Any]) -> dict[str, Any]:
    return {
        name if name.islower() and name.isidentifier() else field_name(name): value
        for name, value in record.items()
    }


def is_deleted(record: Mapping[str, Any]) -> bool:
    """By a flag, a status, or a date of deletion."""
    if _keyword(str(record.get("status"))).startswith((*ENDED, "no longer")):
        return True
    if any(_keyword(str(record[name])) in NO for name in record.keys() & SWITCHES):
        return True
    marks = (_keyword(str(record.get(name) or "")) for name in record.keys() & ENDINGS)
    return any(mark in YES or (mark not in NO and mark[:1].isdigit()) for mark in marks)


def read_word(value: object, name: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Invalid(f"Its {name} is not text.")
    return str(value)


def whole_number(value: object) -> int | None:
    """Other programs rewrite 1 as "1" or 1.0."""
    match = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", str(value).strip())
    return int(match[1]) if match else None


def read_versions(value: object) -> tuple[Version, ...]:
    versions = _numbered(value)
    if not all(isinstance(item.get("text"), str) for _, item in versions):
        raise Invalid("One of its versions has no text.")
    return tuple(
        Version(n, item["text"], read_date(item.get("created_at"))) for n, item in versions
    )


def _revisions(value: object) -> tuple[Earlier, ...]:
    return tuple(
        Earlier(
            version=number,
            text=read_word(item.get("text"), "earlier text"),
            created_at=read_date(item.get("created_at")),
            kind=_choice(item.get("kind"), "earlier kind", KINDS),
            topics=_topics(item.get("topics")),
            origin=read_word(item.get("origin"), "origin"),
            observed_at=read_date(item.get("observed_at")),
        )
        for number, item in _numbered(value)
    )


def _sources(value: object) -> tuple[Cited, ...]:
    """Other tools have a field of this name too, which cites no message of ours."""
    return tuple(
        Cited(
            message=read_word(item["message"], "source"),
            version=_version(item.get("version")),
            evidence=read_word(item["evidence"], "evidence"),
            created_at=read_date(item.get("created_at")),
        )
        for item in as_objects(value)
        if item.keys() >= {"message", "evidence"}
    )


def _numbered(value: object) -> list[tuple[int, dict[str, Any]]]:
    if not value:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise Invalid("Its versions are not a list of objects.")
    versions = {_version(item.get("version")): item for item in value}
    if len(versions) < len(value):
        raise Invalid("Two of its versions have the same number.")
    return sorted(versions.items())


def _entry(row: Row, order: str) -> Entry:
    get = row.fields.get
    text = read_word(get("text"), "text")
    if not text.strip():
        raise Invalid("It has no text.")
    entry = Entry(
        text=text,
        user_id=read_word(get("user_id"), "user_id"),
        id=str(get("id") or ""),
        key=read_word(get("key"), "key"),
        kind=_choice(get("kind"), "kind", KINDS),
        state=_choice(get("state"), "state", STATES),
        channel=_room(row.fields),
        app=read_word(get("app"), "app"),
        topics=_topics(get("topics")),
        pinned=bool(_flag(get("pinned"), "pinned")),
        shareable=bool(_flag(get("shareable"), "shareable")),
        for_end_users=bool(_flag(get("for_end_users"), "for_end_users")),
        said_openly=bool(_flag(get("said_openly"), "said_openly")),
        metadata=read_metadata(get("metadata")),
        origin=read_word(get("origin"), "origin"),
        confirmed=_flag(get("confirmed"), "confirmed"),
        reason=read_word(get("reason"), "reason"),
        replaces=read_word(get("replaces"), "replaces"),
        outdated_by=read_word(get("outdated_by"), "outdated_by"),
        version=_version(get("version")),
        revisions=_revisions(get("revisions")),
        sources=_sources(get("sources")),
        place=row.place,
    )
    if entry.revisions and entry.revisions[-1].version >= entry.version:
        raise Invalid("One of its revisions is not older than its version.")
    for name in TIMES:
        setattr(entry, name, read_date(get(name), order))
    expiry = entry.expires_at = read_date(get("expires_at"), order)
    if expiry and expiry <= datetime.now(UTC) and entry.state == "active":
        entry.state, entry.reason, entry.archived_at = "archived", "expired", expiry
    return entry


def _keyword(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower().removesuffix(".")


def _choice(value: object, name: str, choices: tuple[str, ...]) -> str:
    word = _keyword(read_word(value, name)).removesuffix("s") or choices[0]
    if word not in choices:
        raise Invalid(f"Its {name} is {str(value)[:40]!r}, not one of {', '.join(choices)}.")
    return word


def _flag(value: object, name: str) -> bool | None:
    word = "" if value is None else _keyword(str(value))
    if word and word not in YES | NO:
        raise Invalid(f"Its {name} is {word[:40]!r}, not true or false.")
    return word in YES if word else None


def _version(value: object) -> int:
    number = 1 if value in (None, "") else whole_number(value)
    if not number:
        raise Invalid("Its version is not a positive whole number.")
    return number


def _room(fields: Mapping[str, Any]) -> Room | None:
    name = read_word(fields.get("channel"), "channel")
    scope = read_word(fields.get("scope"), "scope").strip()
    if scope and (_choice(scope, "scope", ("global", "channel")) == "channel") != bool(name):
        # Guessing could make a private memory global.
        raise Invalid(f"Its scope is {scope}, but it names {'a' if name else 'no'} channel.")
    if not name:
        return None
    return Room(
        name=name,
        kind=_choice(fields.get("channel_kind"), "channel_kind", ("channel", "dm")),
        shared=bool(_flag(fields.get("channel_shared"), "channel_shared")),
    )


def _topics(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        listed = _embedded_json(value, "[")
        value = listed if listed is not None else [t.strip() for t in re.split("[,;|]", value)]
    if not isinstance(value, list | tuple):
        value = [value]
    return tuple(dict.fromkeys(filter(None, (read_word(topic, "topic") for topic in value))))


def read_metadata(value: object) -> dict[str, Any]:
    if not value:
        return {}
    found = _embedded_json(value, "{") if isinstance(value, str) else value
    return dict(found) if isinstance(found, dict) else {"value": value}


def _embedded_json(cell: str, opening: str) -> Any:
    try:
        return json.loads(cell) if cell.lstrip().startswith(opening) else None
    except (ValueError, RecursionError):
        return None
