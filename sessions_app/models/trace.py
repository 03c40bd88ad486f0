from django.db import models

from memories.models import Memory, Notebook
from memories.models.record import Record
from sessions_app.models.message import Message
from sessions_app.models.session import Session


class Why(models.TextChoices):
    PINNED = "pinned", "Pinned"
    STANDING = "standing", "A standing preference or instruction"
    RELEVANT = "relevant", "Relevant to the turn"
    RECALLED = "recalled", "Looked up by the agent"
    HELD_BACK = "held_back", "Private, and others were reading"


class Trace(Record):
    """What went into one prompt. It holds references, so what is forgotten leaves it too."""

    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="traces")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="traces")
    turn = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="traces")
    narrow = models.BooleanField(help_text="Private global memories were out of reach.")
    budget_tokens = models.PositiveIntegerField()
    used_tokens = models.PositiveIntegerField()
    # By section of the prompt: its fate (whole, cut or left out), and its version or message ids.
    sections = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["created_at"]),
            models.Index(fields=["session", "-created_at"]),
        ]

    def has_lost_a_memory(self) -> bool:
        """Whether one that was in the prompt has been forgotten since."""
        left = self.entries.filter(included=True).exclude(why=Why.RECALLED)
        given = self.sections.get("memories", {}).get("given", 0)
        return given > 0 and left.count() < given


class TracedMemory(models.Model):
    trace = models.ForeignKey(Trace, models.CASCADE, related_name="entries")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="appearances")
    version = models.PositiveIntegerField()
    why = models.CharField(max_length=16, choices=Why)
    score = models.FloatField(null=True, blank=True)
    included = models.BooleanField(default=True, help_text="False if it was not in the prompt.")

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "traced memories"

    def __str__(self) -> str:
        return f"memory {self.memory_id.hex[:8]} in trace {self.trace_id.hex[:8]}"
