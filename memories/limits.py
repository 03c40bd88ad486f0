"""The size limits, and the checks that every path applies to what it is given."""

import json
import re
from datetime import datetime
from typing import Any

from memories.errors import Invalid, Stale, TooLarge

KIB = 1024
MIB = 1024 * KIB

MEMORY_BYTES = 64 * KIB
MESSAGE_BYTES = FILE_BYTES = MIB
REQUEST_BYTES = 10 * MIB
IMPORT_BYTES = 100 * MIB
HISTORY_BYTES = 1024 * MIB  # Conversations are streamed, so an import may hold more of them.
MESSAGES_PER_CALL = MEMORIES_PER_CALL = 1000
JSON_DEPTH = 64
NAME_CHARS = 255
THREAD_CHARS = 500  # Four bytes each still fit in a PostgreSQL index entry.
TOPICS = 50
FIRST_YEAR, LAST_YEAR = 1900, 2200

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def size_name(limit: int) -> str:
    if limit >= 1024 * MIB:
        return f"{limit // (1024 * MIB)} GiB"
    return f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"


def check_characters(text: str, *, field: str | None) -> None:
    if found := UNSTORABLE.search(text):
        what = "a NUL byte" if found.group() == "\x00" else "a lone surrogate"
        raise Invalid(f"Text must not hold {what}.", field=field)


def check_text(text: str, *, field: str, limit: int, blank: bool = False) -> None:
    check_characters(text, field=field)
    if not blank and not text.strip():
        raise Invalid("Text must not be empty.", field=field)
    if len(text.encode()) > limit:
        message = f"Text is limited to {size_name(limit)} ({limit} bytes)."
        raise TooLarge(message, field=field)


def check_name(name: str, *, field: str, limit: int = NAME_CHARS, blank: bool = False) -> None:
    check_characters(name, field=field)
    if not name.strip() and (name or not blank):
        raise Invalid("Text must not be empty.", field=field)
    if len(name) > limit:
        raise Invalid(f"A name is limited to {limit} characters.", field=field)
    if CONTROL.search(name):
        raise Invalid("A name must be one line, with no control characters.", field=field)


def check_json(value: Any, *, field: str, limit: int) -> None:
    check_nested(value, field=field)
    check_text(json.dumps(value, ensure_ascii=False), field=field, limit=limit)


def check_nested(value: Any, *, field: str | None, depth: int = 1) -> None:
    """Check the depth of a JSON value, and the characters of each string in it."""
    if isinstance(value, str):
        check_characters(value, field=field)
    elif isinstance(value, dict | list):
        if depth > JSON_DEPTH:
            raise Invalid(f"JSON may be nested {JSON_DEPTH} deep at most.", field=field)
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            check_nested(item, field=field, depth=depth + 1)


def check_time(moment: datetime, *, field: str) -> None:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise Invalid(f"The year must be between {FIRST_YEAR} and {LAST_YEAR}.", field=field)


def check_version(current: int, expected: int | None) -> None:
    if expected is not None and expected != current:
        message = f"It has changed since version {expected}, and is now at version {current}."
        raise Stale(message, field="version")
