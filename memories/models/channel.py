from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.db import models
from django.db.models import Q

from memories.models.agent import Agent
from memories.models.owner import Account, Owner
from memories.models.record import KeyHolder, Record
from memories.sealing.cipher import DataKey
from memories.sealing.fields import SealedText

R = TypeVar("R", bound="ChannelRecord")


class ChannelKind(models.TextChoices):
    CHANNEL = "channel"
    DM = "dm", "DM"


class Channel(KeyHolder):
    # Names are unique within the account. A shared room is filed under the owner's own.
    account = models.ForeignKey(Account, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=255)
    # What an imported chat was called. Unlike a name, it tells what was said.
    sealed_title = models.BinaryField(default=b"")
    title = SealedText()
    shared = models.BooleanField(default=False, help_text="One room for all the end users.")
    dm_agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, related_name="dms", verbose_name="DM with"
    )
    agents = models.ManyToManyField(Agent, blank=True, related_name="channels")
    people = models.ManyToManyField(
        Owner, blank=True, related_name="joined_channels", help_text="Members besides its owner."
    )
    # The ids of erased notebooks and agents whose words here are not all redacted yet.
    blanking = models.TextField(blank=True, default="", editable=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["erased_at"], condition=Q(erased_at__isnull=False), name="erased_channels"
            ),
            models.Index(fields=["id"], condition=Q(blanking__gt=""), name="blanking_channels"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["account", "name", "shared"], condition=Q(dm_agent=None), name="one_room"
            ),
            models.UniqueConstraint(fields=["account", "name", "dm_agent"], name="one_dm"),
        ]

    def __str__(self) -> str:
        return self.name if self.is_dm else f"#{self.name.removeprefix('#')}"

    @property
    def label(self) -> str:
        """For the pages. No prompt holds a title."""
        return self.title if self.sealed_title else str(self)

    @property
    def is_dm(self) -> bool:
        return self.dm_agent_id is not None

    @property
    def kind(self) -> ChannelKind:
        return ChannelKind.DM if self.is_dm else ChannelKind.CHANNEL

    def claim(self, rows: Iterable[R]) -> list[R]:
        """Those that are this channel's, each set to open with its key and no further query."""
        own = [row for row in rows if row.channel_id == self.pk]
        for row in own:
            row.channel = self
        return own


class ChannelRecord(Record):
    """A row sealed with its channel's key."""

    channel: "models.ForeignKey[Channel, Channel]"
    channel_id: UUID

    class Meta:
        abstract = True

    @property
    def data_key(self) -> DataKey:
        return self.channel.data_key
