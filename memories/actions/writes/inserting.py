"""Inserts many rows in two steps, of which only the short second one needs a lock.

`bulk_create` compiles each value anew, and does so inside the transaction.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BooleanField, CharField, Field, Model

Values = tuple[Any, ...]

STORED_AS_THEY_ARE = (BooleanField, CharField)


def prepare(rows: Sequence[Model]) -> list[Values]:
    """Of one model. Most columns hold the same few values, and each is converted only once."""
    database, columns = connections[DEFAULT_DB_ALIAS], []
    for field in _fields(type(rows[0])) if rows else ():
        values = [getattr(row, field.attname) for row in rows]
        if not isinstance(field, STORED_AS_THEY_ARE):
            prepared = {value: field.get_db_prep_save(value, database) for value in set(values)}
            values = [prepared[value] for value in values]
        columns.append(values)
    return list(zip(*columns, strict=True))


def prepare_by_model(rows: Iterable[Model]) -> dict[type[Model], list[Values]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[type(row)].append(row)
    return {model: prepare(group) for model, group in grouped.items()}


def insert_prepared(model: type[Model], prepared: Iterable[Values], **late: object) -> None:
    """`late` sets, in every row, the columns whose values are known only under the lock."""
    database, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    changes = {
        at: field.get_db_prep_save(late[field.attname], database)
        for at, field in enumerate(fields)
        if field.attname in late
    }
    rows = [list(values) for values in prepared]
    for row in rows:
        for at, value in changes.items():
            row[at] = value
    with database.cursor() as cursor:
        cursor.executemany(_statement(model), rows)


def insert(rows: Sequence[Model]) -> None:
    """Both steps at once."""
    for model, prepared in prepare_by_model(rows).items():
        insert_prepared(model, prepared)


@cache
def _statement(model: type[Model]) -> str:
    quoted, fields = connections[DEFAULT_DB_ALIAS].ops.quote_name, _fields(model)
    names = ", ".join(quoted(str(field.column)) for field in fields)
    return (
        f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    )


@cache
def _fields(model: type[Model]) -> list["Field[Any, Any]"]:
    """Without an id that the database counts up, for which PostgreSQL takes no NULL."""
    return [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
