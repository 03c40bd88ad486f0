"""Deletes memories' rows. To erase one because a person wants it gone, see forget.py."""

from collections.abc import Iterator, Sequence
from typing import TypeVar
from uuid import UUID

from django.db.models import F, QuerySet, Subquery

from memories.models import Memory, Notebook, Receipt

T = TypeVar("T")

# Well under the number of parameters that SQLite allows in one statement.
BATCH = 500


def erase(memories: QuerySet[Memory]) -> int:
    """Their revisions, sources and places in traces go with them.

    A correction that waits to replace one of them stays, as a pending memory of its own.
    """
    rows = list(memories.values_list("pk", "notebook_id"))
    Notebook.objects.filter(pk__in={notebook_id for _, notebook_id in rows}).update(
        revision=F("revision") + 1, last_erasure=F("revision") + 1
    )
    for batch in in_batches([pk for pk, _ in rows]):
        Receipt.objects.filter(memories__in=batch).update(answer=b"")
        Memory.objects.filter(replaces__in=batch).update(replaces=None)
        _bridge(batch)
        Memory.objects.filter(pk__in=batch).only("pk").delete()
    return len(rows)


def _bridge(ids: Sequence[UUID]) -> None:
    """Without the second of three addresses, the first is still outdated, by the third."""
    links = Memory.objects.filter(pk__in=ids, outdated_by__isnull=False)
    for pk in links.values_list("pk", flat=True):
        newer = Memory.objects.filter(pk=pk).values("outdated_by")
        Memory.objects.filter(outdated_by=pk).update(outdated_by=Subquery(newer))


def in_batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
