from django.db import models

from memories.models.memory import Memory
from memories.models.notebook import Notebook
from memories.models.record import Record
from memories.models.token import Token


class Receipt(Record):
    """The answer to a POST that carried an Idempotency-Key, kept for a retry of it."""

    token = models.ForeignKey(Token, models.CASCADE, related_name="receipts", db_index=False)
    notebook = models.ForeignKey(Notebook, models.CASCADE, null=True, related_name="receipts")
    key_digest = models.CharField(max_length=32)
    request_digest = models.CharField(max_length=32)
    status = models.PositiveSmallIntegerField(default=0)
    # Sealed with a key made from the bearer token, which the server does not keep.
    answer = models.BinaryField(default=b"")
    # Erasing one of these empties the answer, so that a retry cannot show it or save it again.
    memories = models.ManyToManyField(Memory, blank=True, related_name="receipts")

    class Meta:
        indexes = [models.Index(fields=["created_at"])]
        constraints = [models.UniqueConstraint(fields=["token", "key_digest"], name="one_receipt")]
