import hashlib

from django.db import models

from memories.models.agent import Agent
from memories.models.owner import Owner
from memories.models.record import Record


class Token(Record):
    """An agent's credential or, with no agent, an owner's. Only its digest is kept."""

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="tokens")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="tokens")
    user_id = models.CharField(
        max_length=255, blank=True, help_text="If set, it reaches only this end user."
    )
    label = models.CharField(max_length=255, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=16, editable=False, help_text="How the token starts.")
    # The rate limit's current minute begins at `last_used_at`.
    last_used_at = models.DateTimeField(null=True, blank=True)
    requests_granted = models.PositiveIntegerField(default=0, editable=False)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.hint}…"

    @staticmethod
    def digest_of(secret: str) -> str:
        # A token is 256 random bits, so a slow hash would add nothing.
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
