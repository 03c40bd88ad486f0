"""Adds many memories' rows at once, for an import or a batch. The account must be locked."""

from collections.abc import Sequence

from django.db import DEFAULT_DB_ALIAS, connections

from memories.models import Memory


def insert(memories: Sequence[Memory]) -> None:
    """`bulk_create` compiles each value anew, which was half of an import's time.

    Most columns here hold the same few values, so each distinct one is prepared only once.
    """
    database, table = connections[DEFAULT_DB_ALIAS], Memory._meta
    names, columns = [], []
    for field in table.concrete_fields:
        values = [getattr(memory, field.attname) for memory in memories]
        prepared = {value: field.get_db_prep_save(value, database) for value in set(values)}
        names.append(database.ops.quote_name(str(field.column)))
        columns.append([prepared[value] for value in values])
    places = ", ".join(["%s"] * len(names))
    with database.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table.db_table} ({', '.join(names)}) VALUES ({places})",
            list(zip(*columns, strict=True)),
        )
