"""The pieces that the notebooks and the channels of our own export are both made of."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.dates import write_date
from memories.exchange.files.json_text import place_of


def as_json(record: Any, *names: str) -> dict[str, Any]:
    """These fields of a record, or all."""
    values = {name: getattr(record, name) for name in names or (f.name for f in fields(record))}
    return {n: write_date(v) if isinstance(v, datetime) else v for n, v in values.items()}


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def listed(name: str, records: Iterable[object], end: str) -> Iterator[str]:
    yield f'      "{name}": ['
    for position, record in enumerate(records):
        yield f"{',' if position else ''}\n        {as_text(record)}"
    yield f"\n      ]{end}"


def objects(parent: object, name: str) -> list[dict[str, Any]]:
    found = parent.get(name) if isinstance(parent, dict) else None
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        where = str(place_of(parent)) or "a part of it"
        raise Invalid(f"The export is damaged: {where} has no list of {name}.")
    return found
