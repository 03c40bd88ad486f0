from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

from django.db import models

from memories.errors import Unreadable
from memories.limits import MEMORY_BYTES
from memories.models.memory import text_digest
from memories.models.notebook import Notebook, NotebookRecord
from memories.sealing.fields import SealedJSON
from memories.text.clauses import Voice
from memories.text.fingerprint import Fingerprint
from memories.text.retelling import Retellings, Told
from memories.text.terms import terms

VERSION = 2


class Tombstone(NotebookRecord):
    """Recognises a forgotten text in messages sent before `created_at`, without holding it."""

    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="tombstones")
    text_digest = models.CharField(max_length=32)
    # Version 1: keyed digests of the text's `terms()`. Housekeeping drops them in time.
    sealed_marks = models.BinaryField()
    marks = SealedJSON()
    # Version 2: a fingerprint of each statement, with keyed digests in place of its words.
    sealed_statements = models.BinaryField(default=b"")
    statements = SealedJSON()

    class Meta:
        indexes = [models.Index(fields=["notebook", "created_at"])]

    @classmethod
    def of(
        cls, notebook: Notebook, text: str, found: Iterable[Fingerprint], *, at: datetime
    ) -> "Tombstone":
        tombstone = cls(notebook=notebook, text_digest=text_digest(notebook, text), created_at=at)
        tombstone.keep(each.marked(partial(_mark, notebook)) for each in found)
        return tombstone

    def keep(self, marked: Iterable[Fingerprint]) -> None:
        self.statements = {"version": VERSION, "found": [each.to_json() for each in marked]}

    def fingerprints(self) -> list[Fingerprint]:
        if not self.sealed_statements:
            return []
        stored = self.statements
        if stored["version"] != VERSION:
            raise Unreadable(f"The record {self} is from a later release.")
        return [Fingerprint.from_json(each) for each in stored["found"]]


class Forgotten:
    """What some of a notebook's tombstones stand for."""

    def __init__(self, notebook: Notebook, tombstones: Iterable[Tombstone]) -> None:
        self.notebook = notebook
        stones = sorted(notebook.claim(tombstones), key=lambda stone: stone.created_at)
        self.latest = stones[-1].created_at if stones else None
        self._texts = {stone.text_digest: stone.created_at for stone in stones}
        self._facts = {each: stone.created_at for stone in stones for each in stone.fingerprints()}
        self._marks = [(set(s.marks), s.created_at) for s in stones if s.sealed_marks]
        mark = partial(_mark, notebook)
        self.retellings = Retellings(self._facts, mark=mark, names=names_of(notebook))

    @classmethod
    def since(cls, notebook: Notebook, moment: datetime) -> "Forgotten":
        """Replayed commands ask by the thousand, so the answer is kept until it is out of date."""
        stones = notebook.tombstones.filter(created_at__gte=moment)
        if not stones.exists():
            return cls(notebook, ())
        count = notebook.tombstones.count()
        kept = vars(notebook).get("_forgotten")
        if not kept or kept[0] != count or kept[1] > moment:
            kept = vars(notebook)["_forgotten"] = (count, moment, cls(notebook, stones))
        return kept[2]

    def is_in(self, text: str, *, said_at: datetime, voice: Voice = Voice.TO_PERSON) -> bool:
        """Whether this text, alone or among others, gives away what was later forgotten."""
        return bool(self.told(text, said_at=said_at, voice=voice))

    def told(self, text: str, *, said_at: datetime, voice: Voice = Voice.TO_PERSON) -> Told:
        if self.latest is None or self.latest < said_at:
            return Told.NOT
        told = max(self._found(text, said_at, voice).values(), default=Told.NOT)
        if voice != Voice.OTHER and self._is_known_whole(text, said_at):
            return max(told, Told.STATED)
        return told

    def teaches(self, text: str, evidence: str, *, said_at: datetime) -> bool:
        """Whether the text puts in other words the forgotten part of its evidence, not the rest."""
        if not self.is_in(evidence, said_at=said_at):
            return False
        found, own = self._found(evidence, said_at, Voice.TO_PERSON), self.retellings.marks(text)
        rest = self.retellings.marks(evidence).difference(*(fact.terms for fact in found))
        is_the_rest = own & rest and not any(own & fact.key_terms for fact in found)
        return not (found and is_the_rest)

    def _found(self, text: str, said_at: datetime, voice: Voice) -> dict[Fingerprint, Told]:
        found = self.retellings.find(text, voice)
        return {fact: told for fact, told in found.items() if self._facts[fact] >= said_at}

    def _is_known_whole(self, text: str, said_at: datetime) -> bool:
        if len(text) <= MEMORY_BYTES:
            forgotten_at = self._texts.get(text_digest(self.notebook, text))
            if forgotten_at and forgotten_at >= said_at:
                return True
        if not (later := [marks for marks, at in self._marks if marks and at >= said_at]):
            return False
        own = {self.notebook.data_key.digest(t, purpose="term")[:8] for t in set(terms(text))}
        return any(marks <= own for marks in later)


def was_forgotten(notebook: Notebook, text: str, *evidence: str, said_at: datetime) -> bool:
    """`evidence` is the words that the text was taken from."""
    forgotten = Forgotten.since(notebook, said_at)
    return forgotten.is_in(text, said_at=said_at) or any(
        forgotten.teaches(text, words, said_at=said_at) for words in evidence
    )


def names_of(notebook: Notebook) -> Sequence[str]:
    """What others call its person."""
    return [notebook.person.lower()]


def _mark(notebook: Notebook, term: str) -> str:
    return notebook.data_key.digest(term, purpose="fingerprint")[:12]
