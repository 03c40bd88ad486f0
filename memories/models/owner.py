from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.validators import MinValueValidator
from django.db import models

from memories.models.record import Record


class Owner(AbstractUser):
    memory_cap = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Active memories per account. Leave empty for the server's default.",
    )
    archive_stale = models.BooleanField(
        "archive unused memories", default=True, help_text="Pinned memories are never archived."
    )
    archive_seen_at = models.DateTimeField(
        null=True, blank=True, help_text="When they last saw what had been archived."
    )
    # Their name is gone, and their row waits only for those that refer to it.
    erased_at = models.DateTimeField(null=True, blank=True, editable=False, db_index=True)

    class Meta:
        verbose_name = "owner"
        permissions = [("access_others_text", "Can read and edit other owners' text")]

    @property
    def cap(self) -> int:
        return self.memory_cap or settings.MEMORY_CAP


class Account(Record):
    """Whom the cap applies to: an owner, or one of their end users, across all their agents.

    Every write to an account's notebooks first locks this row.
    """

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="accounts")
    user_id = models.CharField(max_length=255, blank=True, help_text="Empty for the owner's own.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "user_id"], name="one_account")]

    def __str__(self) -> str:
        return f"{self.owner} / {self.user_id}" if self.user_id else str(self.owner)
