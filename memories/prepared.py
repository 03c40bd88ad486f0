"""Queries that are compiled once, for the few that run before every reply.

Building a queryset and its SQL costs the ORM about ten times what the database needs to answer
it, and was half of a search. The query is still written as a queryset:

    @prepared
    def _token(digest: str) -> QuerySet[Token]:
        return Token.objects.select_related("owner").filter(digest=digest)

The function runs once for each shape of arguments, with placeholders for their values. So it may
branch only on None, booleans, enums and `Fixed`, and must take all else as arguments. A list is
for `__in`, and is padded so that it has few lengths.
This leans on the ORM's compiler, which test_prepared.py checks against plain querysets.
"""

from collections.abc import Callable, Iterator
from copy import copy
from enum import Enum
from functools import wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet, Value
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")

MOST_SHAPES = 128


class Fixed(int):
    """A number that is part of the SQL, as a limit is."""


class Slot(Value):
    """Stands in the SQL for a call's nth value."""

    def __init__(self, index: int, sample: Any) -> None:
        super().__init__(index, output_field=Value(sample).output_field)

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


def prepared(build: Callable[P, "QuerySet[Any, Row]"]) -> Callable[P, list[Row]]:
    def compile_select(*slots: Any) -> Any:
        queryset = build(*slots)  # type: ignore[call-arg]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        statement = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select])
        compiler.get_converters = lambda expressions: converters
        return (queryset, compiler), statement

    statement_for = _statements(compile_select)

    @wraps(build)
    def fetch(*arguments: Any) -> list[Row]:
        (queryset, compiler), statement = statement_for(arguments)
        # Copies, since threads share the originals. The ORM then makes the rows as it always does.
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: statement
        queryset.query.get_compiler = lambda *args, **kwargs: compiler
        return list(queryset)

    return fetch  # type: ignore[return-value]


def prepared_update(build: Callable[P, tuple[QuerySet[Any], dict[str, Any]]]) -> Callable[P, int]:
    """The function gives the rows, of one table, and their new values. Returns how many changed."""

    def compile_update(*slots: Any) -> Any:
        queryset, values = build(*slots)  # type: ignore[call-arg]
        query: Any = queryset.query.chain(UpdateQuery)
        query.add_update_values(values)
        return None, query.get_compiler(DEFAULT_DB_ALIAS).as_sql()

    statement_for = _statements(compile_update)

    @wraps(build)
    def update(*arguments: Any) -> int:
        _, statement = statement_for(arguments)
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(*statement)
            return cursor.rowcount

    return update  # type: ignore[return-value]


def _statements(compile_sql: Callable[..., Any]) -> Callable[[tuple[Any, ...]], Any]:
    compiled: dict[tuple[Any, ...], Any] = {}

    def statement_for(arguments: tuple[Any, ...]) -> Any:
        arguments = tuple(_padded(each) if isinstance(each, list) else each for each in arguments)
        shape = tuple(map(_shape, arguments))
        if (known := compiled.get(shape)) is None:
            numbers = count()
            known = compile_sql(*(_placeholder(argument, numbers) for argument in arguments))
            if len(compiled) < MOST_SHAPES:
                compiled[shape] = known
        extras, (sql, parameters) = known
        values, connection = list(_values(arguments)), connections[DEFAULT_DB_ALIAS]
        filled = [
            p.output_field.get_db_prep_value(values[p.value], connection)
            if isinstance(p, Slot)
            else p
            for p in parameters
        ]
        return extras, (sql, filled)

    return statement_for


def _padded(items: list[Any]) -> list[Any]:
    """Repeats the last up to a power of two."""
    return items + items[-1:] * ((1 << (len(items) - 1).bit_length()) - len(items))


def _is_literal(argument: Any) -> bool:
    return argument is None or isinstance(argument, bool | Enum | Fixed)


def _shape(argument: Any) -> Any:
    if isinstance(argument, list):
        return "list", len(argument)
    return argument if _is_literal(argument) else type(argument)


def _placeholder(argument: Any, numbers: Iterator[int]) -> Any:
    if isinstance(argument, list):
        return [Slot(next(numbers), item) for item in argument]
    return argument if _is_literal(argument) else Slot(next(numbers), argument)


def _values(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        if isinstance(argument, list):
            yield from argument
        elif not _is_literal(argument):
            yield argument
