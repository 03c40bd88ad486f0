"""Reads sealed rows through, to find words wherever they are kept.

The indexes hold only what an agent may recall. This misses nothing, keeps nothing, and takes at
most two queries however many rows and keys there are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from memories.errors import Unreadable
from memories.sealing.cipher import OVERHEAD
from memories.sealing.fields import SealedJSON
from memories.text.literal import strings_in

# A message may be 1 MiB.
ROWS_AT_ONCE = 200


@dataclass
class Scan:
    # Latest first. As text, since a common word has tens of thousands and few are shown.
    ids: list[str] = field(default_factory=list)
    unreadable: int = 0


def scan(
    rows: QuerySet[Any],
    names: Sequence[str],
    holds: Callable[[str], bool],
    *,
    keyed_by: str,
    holders: QuerySet[Any],
) -> Scan:
    """The rows whose sealed attributes of these `names` pass the test, as one text.

    `keyed_by` is the lookup of the row among `holders` that has the key.
    """
    # SQLite spells an id without its hyphens.
    by_id = {pk: holder for holder in holders for pk in (holder.pk.hex, str(holder.pk))}
    if not by_id:
        return Scan()
    attributes = [getattr(rows.model, name) for name in names]
    # As text, since making ids and times of them would take longer than all the rest.
    plain = [Cast(name, TextField()) for name in ("pk", keyed_by, "created_at")]
    listed = rows.order_by().values_list(*plain, *(each.column for each in attributes))
    # An empty value is known by its length, and most keys, topics and details are empty.
    columns = [
        (at, each, OVERHEAD + len("{}") * isinstance(each, SealedJSON))
        for at, each in enumerate(attributes, len(plain))
    ]
    found, unreadable = [], 0
    with _streamed(listed) as stream:
        for row in stream:
            pk, holder_id, created_at = row[0], row[1], row[2]
            if (holder := by_id.get(holder_id)) is None:
                continue  # Erased, or made since the keys were read.
            if "-" not in pk:  # Going by way of `UUID` would add a fifth to a scan.
                pk = f"{pk[:8]}-{pk[8:12]}-{pk[12:16]}-{pk[16:20]}-{pk[20:]}"
            texts: list[str] = []
            try:
                for at, attribute, empty in columns:
                    if (sealed := row[at]) and len(sealed) != empty:
                        opened = holder.data_key.open(sealed, place=attribute.place(pk))
                        value = attribute.decode(opened)
                        texts += [value] if isinstance(value, str) else strings_in(value)
            except Unreadable:
                unreadable += 1
            if texts and holds("\n".join(texts)):
                found.append((created_at, pk))
    return Scan([pk for _, pk in sorted(found, reverse=True)], unreadable)


@contextmanager
def _streamed(listed: QuerySet[Any]) -> Iterator[Iterator[tuple[Any, ...]]]:
    """Not `iterator()`, for which PostgreSQL's driver would hold the whole result.

    PgBouncer allows a server-side cursor within a transaction. On SQLite that would be a lock.
    """
    is_sqlite = connection.vendor == "sqlite"
    with (
        nullcontext() if is_sqlite else transaction.atomic(savepoint=False),
        connection.chunked_cursor() as cursor,
    ):
        cursor.execute(*listed.query.sql_with_params())
        yield chain.from_iterable(iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), []))
