"""Loads memories with all that a row of a list shows, in two queries."""

from collections.abc import Iterable
from uuid import UUID

from memories.access import find, memories_of
from memories.models import Memory, Notebook, Owner


def load(owner: Owner, ids: Iterable[UUID]) -> list[Memory]:
    """In the order given. Any that has been forgotten meanwhile is left out."""
    ids = list(ids)
    rows = (
        memories_of(owner).filter(pk__in=ids).select_related("channel", "replaces", "outdated_by")
    )
    found = {memory.pk: memory for memory in rows}
    # One instance of each notebook, so that its key is unwrapped once.
    notebooks = Notebook.objects.select_related("agent", "account").in_bulk(
        {memory.notebook_id for memory in found.values()}
    )
    listed = [found[pk] for pk in ids if pk in found and found[pk].notebook_id in notebooks]
    for memory in listed:
        memory.notebook = notebooks[memory.notebook_id]
        memory.notebook.claim(filter(None, (memory.replaces, memory.outdated_by)))
    return listed


def find_memory(owner: Owner, pk: UUID | str) -> Memory:
    related = ("notebook__agent", "notebook__account", "channel")
    return find(memories_of(owner).select_related(*related), pk, what="memory")
