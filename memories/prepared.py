"""Queries that are compiled once, for the few that run before every reply.

Building a queryset, its SQL and its rows costs the ORM about ten times what the database needs to
answer it. Use this only on a path of benchmarks/prepared.py. The query is still a queryset:

    @prepared
    def _token(digest: str) -> QuerySet[Token]:
        return Token.objects.select_related("owner").filter(digest=digest)

The function runs once for each shape of arguments, with placeholders for their values. So it may
branch only on None, booleans, enums and `Fixed`, and must take all else as arguments. A list is
for `__in`, and is padded so that it has few lengths.
This leans on the ORM's compiler, which test_prepared.py checks against plain querysets.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from enum import Enum
from functools import lru_cache, wraps
from itertools import count
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet, Value
from django.db.models.base import ModelState
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    NamedValuesListIterable,
    ValuesIterable,
    ValuesListIterable,
)
from django.db.models.sql import UpdateQuery
from django.db.models.utils import create_namedtuple_class

from memories.query_plans import executed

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
        return _reader(queryset, compiler), statement

    statement_for = _statements(compile_select)

    @wraps(build)
    def fetch(*arguments: Any) -> list[Row]:
        read, statement = statement_for(arguments)
        with executed(*statement) as cursor:
            return list(map(read, cursor.fetchall()))

    return fetch  # type: ignore[return-value]


def _reader(queryset: Any, compiler: Any) -> Callable[[Sequence[Any]], Any]:
    """Makes of a row what the queryset would."""
    converters = compiler.get_converters([column[0] for column in compiler.select])
    steps = [
        (at, _converter(step, column, compiler.connection))
        for at, (each, column) in converters.items()
        for step in each
    ]
    kind, names = queryset._iterable_class, tuple(queryset.query.selected or ())
    make: Callable[[list[Any]], Any]
    if kind is ModelIterable:
        make = _model_maker(compiler, compiler.klass_info, compiler.annotation_col_map)
    elif kind is NamedValuesListIterable:
        make = create_namedtuple_class(*names)._make
    else:
        plain: dict[type, Callable[[list[Any]], Any]] = {
            ValuesIterable: lambda row: dict(zip(names, row, strict=True)),
            ValuesListIterable: tuple,
            FlatValuesListIterable: itemgetter(0),
        }
        make = plain[kind]

    def read(fetched: Sequence[Any]) -> Any:
        row = list(fetched[: compiler.col_count])
        for at, convert in steps:
            if row[at] is not None:
                row[at] = convert(row[at])
        return make(row)

    return read


def _converter(step: Any, column: Any, connection: Any) -> Callable[[Any], Any]:
    return _FROM_SQLITE.get(step.__name__) or (lambda value: step(value, column, connection))


def _in_utc(moment: datetime | str) -> datetime:
    naive = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return datetime.combine(naive, naive.time(), UTC)


# SQLite has none of these types, and Django's ways to make them take half of a row's time.
_FROM_SQLITE: dict[str, Callable[[Any], Any]] = {
    "convert_booleanfield_value": bool,
    "convert_datetimefield_value": _in_utc,
    "convert_uuidfield_value": lru_cache(maxsize=4096)(UUID),
}


def _model_maker(compiler: Any, info: Any, annotations: dict[str, int]) -> Callable[[Any], Any]:
    """It fills an instance as unpickling does, without `__init__`, which no model here extends."""
    model = info["model"]
    places = {compiler.select[at][0].target.attname: at for at in info["select_fields"]}
    key, places = places[model._meta.pk.attname], places | annotations
    joined = [
        (each["local_setter"], _model_maker(compiler, each, {}))
        for each in info.get("related_klass_infos", ())
    ]

    def make(row: Sequence[Any]) -> Any:
        if row[key] is None:
            return None
        instance, state = model.__new__(model), ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        vars(instance).update({name: row[at] for name, at in places.items()}, _state=state)
        for attach, make_related in joined:
            attach(instance, make_related(row))
        return instance

    return make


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
        with executed(*statement) as cursor:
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
