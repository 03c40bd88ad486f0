from collections.abc import Sequence
from datetime import datetime

from django.db import models

from memories.models.memory import text_digest
from memories.models.notebook import Notebook, NotebookRecord
from memories.recall.terms import terms
from memories.sealing.fields import SealedJSON

# Enough to recognise any text, and it keeps the marks of a 64 KiB one small.
MOST_MARKS = 64


class Tombstone(NotebookRecord):
    """Recognises a forgotten text in messages sent before `created_at`, without holding it."""

    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="tombstones")
    text_digest = models.CharField(max_length=32)
    # Keyed digests of its terms, which catch a rewording. Housekeeping drops them in time,
    # because whoever holds the key could test guesses against them word by word.
    sealed_marks = models.BinaryField()
    marks = SealedJSON()

    class Meta:
        indexes = [models.Index(fields=["notebook", "created_at"])]

    @classmethod
    def of(cls, notebook: Notebook, text: str) -> "Tombstone":
        tombstone = cls(notebook=notebook, text_digest=text_digest(notebook, text))
        tombstone.marks = sorted(_marks(notebook, text))[:MOST_MARKS]
        return tombstone


class Forgotten:
    """What a notebook has forgotten since some moment."""

    def __init__(self, notebook: Notebook, tombstones: Sequence[Tombstone]) -> None:
        self.notebook = notebook
        self._known = [
            (stone.created_at, stone.text_digest, set(stone.marks if stone.sealed_marks else ()))
            for stone in tombstones
        ]

    @classmethod
    def since(cls, notebook: Notebook, moment: datetime) -> "Forgotten":
        return cls(notebook, list(notebook.tombstones.filter(created_at__gte=moment)))

    def is_in(self, text: str, *, said_at: datetime) -> bool:
        """Whether this text, alone or among others, says something that was later forgotten."""
        later = [(digest, marks) for at, digest, marks in self._known if at >= said_at]
        if not later:
            return False
        own_digest, own_marks = text_digest(self.notebook, text), _marks(self.notebook, text)
        return any(
            digest == own_digest or (marks and marks <= own_marks) for digest, marks in later
        )


def was_forgotten(notebook: Notebook, *texts: str, said_at: datetime) -> bool:
    forgotten = Forgotten.since(notebook, said_at)
    return any(forgotten.is_in(text, said_at=said_at) for text in texts)


def _marks(notebook: Notebook, text: str) -> set[str]:
    return {notebook.data_key.digest(term, purpose="term")[:8] for term in set(terms(text))}
