"""Writes Python values as JSON, and names as parts of a path."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from urllib.parse import quote
from uuid import UUID

from buzzsite.client.errors import Invalid


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def encode(value: Any) -> bytes:
    """A lone surrogate is written as JSON's escape, so that the server can name its field."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise Invalid(f"This cannot be sent as JSON: {error}", code="invalid") from None
    return text.encode(errors="backslashreplace")


def in_query(value: Any) -> Any:
    if isinstance(value, Mapping):
        return encode(value).decode()
    return value if isinstance(value, str | int | list) else json.loads(encode(value))


def escaped(name: str, field: str) -> str:
    """With its dots too, since the HTTP library would resolve ".." into another route."""
    try:
        part = quote(str(name), safe="").replace(".", "%2E")
    except UnicodeEncodeError:
        raise Invalid("Text must not hold a lone surrogate.", code="invalid", field=field) from None
    if not part:  # It would name the list's route.
        raise Invalid("Text must not be empty.", code="invalid", field=field)
    if "%0A" in part:  # No route would match.
        raise Invalid("A name must be one line.", code="invalid", field=field)
    return part


def _plain(value: Any) -> Any:
    match value:
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case UUID() | Decimal() | PurePath():
            return str(value)
        case Enum():
            return value.value
        case bytes():
            return value.decode()
        case Mapping():
            return dict(value)
        case _ if hasattr(value, "model_dump"):  # Pydantic's, as frameworks hand them over.
            return value.model_dump(mode="json")
        case _ if dataclasses.is_dataclass(value):
            return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        case Iterable():
            return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")
