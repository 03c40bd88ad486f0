"""Finds where a forgotten fact still stands. Documents and other memories are never edited."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.dispatch import Signal

from memories.access import Reach
from memories.errors import Unreadable
from memories.models import Memory, Notebook
from memories.models.tombstone import names_of
from memories.text.fingerprint import fingerprints
from memories.text.retelling import Retellings
from memories.text.tokens import terms_in

# Canvases and files live in the app above. With: reach. Its receivers give holders.
listing_documents = Signal()

MOST_NAMED = 5
UNNAMED = "a place that I can't name here"


@dataclass(frozen=True)
class Holder:
    place: str  # As a reply names it: "the canvas of #team".
    text: str
    memory_id: UUID | None = None


class Remains:
    """It reads the notebook once, so one serves for all the forgetting that a call does."""

    def __init__(self, within: Reach | Notebook) -> None:
        self.reach = within if isinstance(within, Reach) else Reach(within)
        self.notebook = self.reach.notebook

    def warning(self, texts: Iterable[str]) -> str:
        """Empty if they remain nowhere. Ask after forgetting them."""
        return warning(self.places(texts))

    def places(self, texts: Iterable[str]) -> list[str]:
        names = names_of(self.notebook)
        facts = [each for text in texts for each in fingerprints(text, names)]
        retellings, suspects = Retellings(facts, names=names), set[int]()
        for fact in facts:
            for terms in (fact.terms, *(value.terms for value in fact.values)):
                suspects.update(min((self._index.get(term, ()) for term in terms), key=len))
        holders = (self._holders[at] for at in sorted(suspects))
        found = (h.place for h in holders if retellings.told(h.text) and self._still_exists(h))
        return list(dict.fromkeys(found))

    def _still_exists(self, holder: Holder) -> bool:
        return not holder.memory_id or Memory.objects.filter(pk=holder.memory_id).exists()

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, holder in enumerate(self._holders):
            for term in terms_in(holder.text):
                index[term].append(at)
        return index

    @cached_property
    def _holders(self) -> list[Holder]:
        holders = []
        with suppress(Unreadable):
            holders += [Holder("core", core.text) for core in self.notebook.core_versions.all()[:1]]
        for _, documents in listing_documents.send(Remains, reach=self.reach):
            holders += documents
        return holders + list(self._memories())

    def _memories(self) -> Iterator[Holder]:
        shown = set(self.reach.memories().values_list("pk", flat=True)) if self.reach.narrow else ()
        for memory in self.notebook.memories.defer("sealed_vector").prefetch_related("channel"):
            place = f"a memory for {memory.channel}" if memory.channel else "another memory"
            is_private = self.reach.narrow and memory.pk not in shown
            with suppress(Unreadable):
                yield Holder(UNNAMED if is_private else place, memory.text, memory.pk)
                if any(labels := [memory.key, memory.topics, memory.metadata]):
                    place = UNNAMED if is_private else f"the metadata of {place}"
                    yield Holder(place, json.dumps(labels, ensure_ascii=False), memory.pk)


def warning(places: list[str]) -> str:
    if not places:
        return ""
    if len(places) > MOST_NAMED + 1:
        places = [*places[:MOST_NAMED], f"{len(places) - MOST_NAMED} more places"]
    *others, last = places
    return f"It is still in {', '.join(others)}{' and ' if others else ''}{last}."
