"""Seals an index of passages into rows, and opens it again.

A snapshot is labels as JSON and then arrays, in parts. Each edition has a key of its own, which is
sealed with the holder's and bound to the recipe. So a snapshot that is damaged, another's, or made
in another way does not open, and counts as none. One that is merely old opens, and catches up as
any index does. sessions_app/actions/snapshots.py decides when one is written or destroyed.
"""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from memories.errors import Unreadable
from memories.models import Channel, Notebook
from memories.sealing.cipher import SECRET_BYTES, DataKey
from sessions_app.models import Snapshot, SnapshotPart
from sessions_app.recall.history import CUTS
from sessions_app.recall.index import PassageIndex

logger = logging.getLogger(__name__)

# Raise it with any change to what an index holds for a message, or to how that is laid out.
VERSION = 1
# Reading fewer messages than this from their rows is quick enough.
FEWEST_MESSAGES = 500
# Small enough to stay in the processor's cache, and for no writer to wait long behind one.
PART_BYTES = 256 * 1024
PARTS_A_QUERY = 16


class Saved(NamedTuple):
    passages: PassageIndex
    # How far it has read each channel.
    revisions: dict[UUID, int]


def most_behind(size: int) -> int:
    """After how many changes a snapshot of so many messages is worth writing again."""
    return max(FEWEST_MESSAGES, size // 100)


def load(holder: Channel | Notebook, *, model: str) -> Saved:
    """It is empty if there is no snapshot that opens."""
    stored = Snapshot.objects.filter(pk=holder.pk).values_list("sealed_key", flat=True)
    for sealed_key in filter(None, stored):
        try:
            return _open(holder.data_key.open(sealed_key, place=_place(holder, model)))
        except (Unreadable, TypeError):  # SQLite lets a column hold a value of any type.
            logger.info("Snapshot %s does not open, so its messages are read.", holder.pk)
    return Saved(PassageIndex(), {})


def seal(
    saved: Saved, holder: Channel | Notebook, *, model: str, edition: UUID
) -> tuple[bytes, Iterator[SnapshotPart]]:
    """Its sealed key, and its parts."""
    secret = os.urandom(SECRET_BYTES)
    key = DataKey(secret)
    labels = saved.passages.labels() | {"revisions": list(saved.revisions.items())}
    plain = chain(
        [json.dumps(labels, default=str).encode()], map(bytes, _pieces(saved.passages.arrays()))
    )
    parts = (
        SnapshotPart(
            snapshot_id=holder.pk,
            edition=edition,
            number=number,
            sealed_bytes=key.seal(piece, place=str(number)),
        )
        for number, piece in enumerate(plain)
    )
    return holder.data_key.seal(secret + edition.bytes, place=_place(holder, model)), parts


def _place(holder: Channel | Notebook, model: str) -> str:
    return f"snapshot:{holder.pk}:{VERSION}:{sys.byteorder}:{model}{CUTS}"


def _open(header: bytes) -> Saved:
    parts = _opened_parts(DataKey(header[:SECRET_BYTES]), UUID(bytes=header[SECRET_BYTES:]))
    labels = json.loads(next(parts))
    index = PassageIndex.restored(labels, partial(_fill, parts))
    return Saved(index, {UUID(pk): revision for pk, revision in labels["revisions"]})


def _fill(parts: Iterator[bytes], arrays: list[NDArray[Any]]) -> None:
    for piece in _pieces(arrays):
        if len(part := next(parts)) != len(piece):
            raise Unreadable("A part of a snapshot has the wrong size.")
        piece[:] = part


def _opened_parts(key: DataKey, edition: UUID) -> Iterator[bytes]:
    """Asking for one more than there are is an error."""
    for first in count(0, PARTS_A_QUERY):
        found = _parts(edition, first, first + PARTS_A_QUERY)
        for number, sealed in enumerate(found, first):
            yield key.open(memoryview(sealed), place=str(number))
        if len(found) < PARTS_A_QUERY:
            raise Unreadable("A part of a snapshot is missing.")


def _pieces(arrays: Iterable[NDArray[Any]]) -> Iterator[memoryview]:
    for array in arrays:
        whole = array.reshape(-1).view(np.uint8).data
        yield from (whole[at : at + PART_BYTES] for at in range(0, len(whole), PART_BYTES))


def _parts(edition: UUID, first: int, stop: int) -> list[bytes | memoryview]:
    parts = SnapshotPart.objects.filter(edition=edition, number__gte=first, number__lt=stop)
    sealed = parts.order_by("number").values_list("sealed_bytes", flat=True)
    if connection.vendor != "postgresql":
        return list(sealed)
    # Django has bytes sent as hexadecimal text, which takes nearly three times as long.
    import psycopg

    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return [part for (part,) in cursor.execute(*sealed.query.sql_with_params(), binary=True)]
