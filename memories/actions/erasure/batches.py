"""Deletes any number of rows, in transactions short enough for other writers to get between.

`QuerySet.delete()` follows every reference in one transaction. These generators do the same work
from the leaves up, commit each batch, and then yield its size. They keep no place, so work that
stops anywhere is simply begun again.
"""

from collections.abc import Iterator
from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

# Few enough that a writer who waits for one batch hardly notices.
ROWS = 250

Batches = Iterator[int]


def delete_in_batches(rows: QuerySet[Any]) -> Batches:
    for batch, size in batches_of(rows):
        yield from release_in_batches(batch)
        batch.only("pk").delete()
        yield size


def release_in_batches(rows: QuerySet[Any]) -> Batches:
    """Delete or detach whatever refers to these rows, as deleting them would."""
    relation: Any
    for relation in get_candidate_relations_to_delete(rows.model._meta):
        name = relation.field.name
        referring = relation.related_model._base_manager.filter(**{f"{name}__in": rows})
        if relation.on_delete is models.CASCADE:
            yield from delete_in_batches(referring)
        elif relation.on_delete is models.SET_NULL:
            for batch, size in batches_of(referring):
                batch.update(**{name: None})
                yield size


def batches_of(rows: QuerySet[Any]) -> Iterator[tuple[QuerySet[Any], int]]:
    """The caller must take each batch out of `rows`, or it comes again."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:ROWS]):
        yield rows.model._base_manager.filter(pk__in=ids), len(ids)
