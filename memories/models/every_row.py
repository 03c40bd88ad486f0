"""Reads a whole table in bounded memory.

`iterator()` would not: with server-side cursors off, PostgreSQL's driver holds the whole result.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import Manager

BATCH = 100  # A row can be over 1 MiB.


def every_row(table: Manager[Any], *columns: str) -> Iterator[tuple[Any, ...]]:
    """Each row's primary key, then those columns."""
    rows = table.order_by("pk").values_list("pk", *columns)
    batch = list(rows[:BATCH])
    while batch:
        yield from batch
        batch = list(rows.filter(pk__gt=batch[-1][0])[:BATCH])
