"""Places each memory that is probably outdated after the one that seems to have replaced it."""

from collections.abc import Iterable
from uuid import UUID

from memories.access import Reach
from memories.models import Memory, State
from memories.recall.successors import successors


def replacements(memories: Iterable[Memory]) -> dict[UUID, Memory]:
    """For each one that is outdated, the latest of its successors."""
    return {m.pk: chain[-1] for m in set(memories) if (chain := successors(m))}


def newer_first(
    reach: Reach, memories: Iterable[Memory], newer: dict[UUID, Memory]
) -> list[Memory]:
    """One whose successor may not be told is left out, since alone it would mislead."""
    placed: list[Memory] = []
    for memory in memories:
        if (latest := newer.get(memory.pk)) is None:
            placed.append(memory)
        elif latest.state == State.ACTIVE and reach.covers(latest):
            placed += [latest, memory]
    return list(dict.fromkeys(placed))
