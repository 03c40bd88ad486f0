"""Loads memories with all that a row of a list shows, in one query."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from memories.access import find, memories_of
from memories.models import Memory, Notebook, Owner


def load(owner: Owner, ids: Iterable[UUID]) -> list[Memory]:
    """In the order given. Any that has been forgotten meanwhile is left out."""
    ids = list(ids)
    found = {memory.pk: memory for memory in _detailed(owner).filter(pk__in=ids)}
    # One instance of each notebook, so that its key is unwrapped once.
    notebooks: dict[UUID, Notebook] = {}
    for memory in found.values():
        memory.notebook = notebooks.setdefault(memory.notebook_id, memory.notebook)
        if memory.replaces:
            memory.replaces.notebook = memory.notebook
    return [found[pk] for pk in ids if pk in found]


def find_memory(owner: Owner, pk: UUID | str) -> Memory:
    return find(_detailed(owner), pk, what="memory")


def _detailed(owner: Owner) -> QuerySet[Memory]:
    related = ("notebook__agent", "notebook__account", "channel", "replaces")
    return memories_of(owner).select_related(*related)
