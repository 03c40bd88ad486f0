from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.db import models
from django.db.models import Q

from memories.models.agent import Agent
from memories.models.owner import Account
from memories.models.record import KeyHolder, Record
from memories.sealing.cipher import DataKey
from memories.sealing.fields import SealedText

R = TypeVar("R", bound="NotebookRecord")


class Notebook(KeyHolder):
    """What one agent remembers for its owner, or for one of the owner's end users."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="notebooks")
    account = models.ForeignKey(Account, models.CASCADE, related_name="notebooks")
    # An erased row cannot say that it changed, so an index older than this lists the ids again.
    last_erasure = models.BigIntegerField(default=0, editable=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["erased_at"], condition=Q(erased_at__isnull=False), name="erased_notebooks"
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "account"], condition=Q(erased_at=None), name="one_notebook"
            )
        ]

    @property
    def user_id(self) -> str:
        return self.account.user_id

    @property
    def person(self) -> str:
        """The speaker id of the one whose notebook this is."""
        return self.user_id or self.agent.owner_speaker

    def claim(self, rows: Iterable[R]) -> list[R]:
        """Those that are this notebook's, each set to open with its key and no further query."""
        own = [row for row in rows if row.notebook_id == self.pk]
        for row in own:
            row.notebook = self
        return own


class NotebookRecord(Record):
    """A row sealed with its notebook's key."""

    notebook: "models.ForeignKey[Notebook, Notebook]"
    notebook_id: UUID

    class Meta:
        abstract = True

    @property
    def data_key(self) -> DataKey:
        return self.notebook.data_key


class CoreVersion(NotebookRecord):
    """One version of a notebook's core. The highest is current."""

    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="core_versions")
    version = models.PositiveIntegerField()
    sealed_text = models.BinaryField()
    text = SealedText()

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["notebook", "version"], name="one_core")]
