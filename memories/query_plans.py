"""Runs a statement that recurs, and lets PostgreSQL keep its plan.

Planning a turn's queries costs PostgreSQL more than running them does. A kept plan serves every
value, so it must not depend on a value being rare: order a limited query by its index.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.utils import CursorWrapper

# A plan that was made for a small table walks all of it, however much it has grown since.
SLOW_SECONDS = 0.05

_direct: "WeakKeyDictionary[Any, bool]" = WeakKeyDictionary()


@contextmanager
def executed(sql: str, parameters: Sequence[Any]) -> Iterator[CursorWrapper]:
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            _execute_bound(cursor, sql, parameters)
        else:
            cursor.execute(sql, parameters)
        yield cursor


def _execute_bound(cursor: Any, sql: str, parameters: Sequence[Any]) -> None:
    """Django's own cursor writes the values into the SQL, so no two statements would be alike."""
    from psycopg import RawCursor

    link, is_direct, began = cursor.db.connection, _is_direct(cursor.db), time.monotonic()
    cursor.cursor = RawCursor(link)
    # Only meanwhile, or psycopg would hold on to the text of Django's statements, to count them.
    # And not for a log of queries, in which a prepared one would have no text.
    link.prepare_threshold = 0 if is_direct and not cursor.db.queries_logged else None
    try:
        cursor.execute(_numbered(sql, len(parameters)), parameters)
    finally:
        link.prepare_threshold = None
    if is_direct and time.monotonic() - began > SLOW_SECONDS:
        with cursor.db.wrap_database_errors:
            link.execute("DISCARD PLANS")


def _is_direct(database: Any) -> bool:
    """Behind a pooler, the next query may reach a server process that lacks the plan.

    A pooler gives itself away by greeting its clients with a process id of its own making.
    """
    link = database.connection
    if link not in _direct:
        with database.wrap_database_errors:
            [pid] = link.execute("SELECT pg_backend_pid()").fetchone()
        _direct[link] = pid == link.info.backend_pid
    return _direct[link]


@lru_cache(maxsize=256)
def _numbered(sql: str, count: int) -> str:
    return sql % tuple(f"${number}" for number in range(1, count + 1))
