"""Reads sealed rows through, to find words wherever they are kept.

The indexes hold only what an agent may recall. This misses nothing, keeps nothing, and takes two
queries however many rows and keys there are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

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
    by_id = {holder.pk.hex: holder for holder in holders}
    attributes = [getattr(rows.model, name) for name in names]
    # An empty value is known by its length, and most keys, topics and details are empty.
    empty = [OVERHEAD + len("{}") * isinstance(each, SealedJSON) for each in attributes]
    # As text, since making ids and times of them would take longer than all the rest.
    columns = (Cast(name, TextField()) for name in ("pk", keyed_by, "created_at"))
    listed = rows.order_by().values_list(*columns, *(each.column for each in attributes))
    found, unreadable = [], 0
    for pk, holder_id, created_at, *sealed in listed.iterator(ROWS_AT_ONCE):
        if (holder := by_id.get(holder_id.replace("-", ""))) is None:
            continue  # Erased, or made since the keys were read.
        pk = _spelled(pk.replace("-", ""))
        texts: list[str] = []
        try:
            for attribute, value, nothing in zip(attributes, sealed, empty, strict=True):
                if value and len(value) != nothing:
                    opened = attribute.open(holder.data_key, pk, value)
                    texts += [opened] if isinstance(opened, str) else strings_in(opened)
        except Unreadable:
            unreadable += 1
        if texts and holds("\n".join(texts)):
            found.append((created_at, pk))
    return Scan([pk for _, pk in sorted(found, reverse=True)], unreadable)


def _spelled(digits: str) -> str:
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
