"""Finds where a forgotten fact still stands. Documents and other memories are never edited."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import cast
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
    kind: str  # "a canvas"
    name: str  # "the canvas of #team"
    text: str
    memory_id: UUID | None = None


class Remains:
    """It reads the notebook once, so one serves for all the forgetting that a call does."""

    def __init__(self, within: Reach | Notebook) -> None:
        self.reach = within if isinstance(within, Reach) else Reach(within)
        self.notebook = self.reach.notebook

    def warning(self, texts: Iterable[str]) -> str:
        """Empty if they remain nowhere. Ask after forgetting them."""
        return warning(list(dict.fromkeys(holder.name for holder in self._holding(texts))))

    def kinds(self, texts: Iterable[str]) -> set[str]:
        """The places in words that hold nothing of a user's."""
        return {holder.kind for holder in self._holding(texts)}

    def _holding(self, texts: Iterable[str]) -> list[Holder]:
        names = names_of(self.notebook)
        facts = [each for text in texts for each in fingerprints(text, names)]
        retellings, suspects = Retellings(facts, names=names), set[int]()
        for fact in facts:
            for terms in (fact.terms, *(value.terms for value in fact.values)):
                holding = [self._index.get(term, []) for term in terms]
                rarest = min(holding, key=len)
                suspects.update(rarest)
        holders = (self._holders[at] for at in sorted(suspects))
        return [each for each in holders if self._still_exists(each) and retellings.told(each.text)]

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
            if core := self.notebook.core_versions.first():
                holders.append(Holder("core", "core", core.text))
        for _, documents in listing_documents.send(Remains, reach=self.reach):
            holders += cast(Iterable[Holder], documents)
        return holders + list(self._memories())

    def _memories(self) -> Iterator[Holder]:
        shown = set(self.reach.memories().values_list("pk", flat=True)) if self.reach.narrow else ()
        for memory in self.notebook.memories.defer("sealed_vector").prefetch_related("channel"):
            place = f"a memory for {memory.channel}" if memory.channel else "another memory"
            is_private = self.reach.narrow and memory.pk not in shown
            with suppress(Unreadable):
                yield Holder(
                    "another memory", UNNAMED if is_private else place, memory.text, memory.pk
                )
                if any(labels := [memory.key, memory.topics, memory.metadata]):
                    place = UNNAMED if is_private else f"the metadata of {place}"
                    text = json.dumps(labels, ensure_ascii=False)
                    yield Holder("another memory's metadata", place, text, memory.pk)


def warning(places: list[str]) -> str:
    if not places:
        return ""
    if len(places) > MOST_NAMED + 1:
        places = [*places[:MOST_NAMED], f"{len(places) - MOST_NAMED} more places"]
    *others, last = places
    return f"It is still in {', '.join(others)}{' and ' if others else ''}{last}."
