"""Finds the words that a memory was learned from, where that memory has been corrected since."""

from collections import defaultdict
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet

from memories.access import Reach
from memories.actions.erase import in_batches
from memories.models import Memory, Source, State
from memories.models.memory import folded
from memories.recall.successors import successors
from memories.text.terms import terms


class Correction(NamedTuple):
    evidence: str
    # None if this turn may not be told.
    current: str | None
    # The memory is only marked as probably outdated.
    is_guess: bool

    def is_of(self, passage: str) -> bool:
        said = set(terms(self.evidence))
        shared = said.intersection(terms(passage))
        return 2 * len(shared) >= len(said) or folded(passage) in folded(self.evidence)


def corrections(reach: Reach, messages: list[UUID]) -> dict[UUID, list[Correction]]:
    found = defaultdict(list)
    for batch in in_batches(messages):
        for source in overtaken().filter(message_id__in=batch).select_related("memory"):
            for memory in reach.notebook.claim([source.memory]):
                if newer := _successor(source, memory):
                    told = newer.state != State.PENDING and reach.covers(newer)
                    current, is_guess = newer.text if told else None, newer != memory
                    found[source.message_id].append(Correction(source.evidence, current, is_guess))
    return found


def _successor(source: Source, memory: Memory) -> Memory | None:
    if newer := successors(memory):
        return newer[-1]
    # Pinning a memory moves its version on too, and corrects nothing.
    then = memory.revisions.filter(version__gte=source.version).first()
    return memory if then and folded(then.text) != folded(memory.text) else None


def overtaken() -> QuerySet[Source]:
    changed = Q(version__lt=F("memory__version")) | Q(memory__outdated_by__isnull=False)
    return Source.objects.filter(changed, explains=False)
