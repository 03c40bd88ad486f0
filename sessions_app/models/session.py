from django.db import models
from django.utils import timezone

from memories.models import Agent, Notebook
from memories.models.channel import Channel, ChannelRecord
from memories.models.notebook import NotebookRecord
from memories.models.record import Record
from memories.sealing.fields import SealedText


class Session(ChannelRecord):
    """One agent's working context in one channel, or in one thread of it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="sessions")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="sessions")
    thread = models.CharField(max_length=500, blank=True, help_text="Empty for the whole channel.")
    updated_at = models.DateTimeField(default=timezone.now)
    starts_after = models.BigIntegerField(
        default=0, help_text="The position of the last message before the latest reset."
    )

    sealed_summary = models.BinaryField()
    summary = SealedText()
    summary_through = models.BigIntegerField(
        default=0, help_text="The position of the last message in the summary."
    )
    # Rises when the summary is thrown away, so that one still being written is thrown away too.
    summary_epoch = models.PositiveIntegerField(default=0, editable=False)
    summary_due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "channel", "thread"], name="one_session")
        ]

    @property
    def place(self) -> str:
        where = f"DM {self.channel}" if self.channel.is_dm else str(self.channel)
        return f"{where}, thread {self.thread}" if self.thread else where


class TaskNote(NotebookRecord):
    """What a session is working on. It may draw on private memory, so each person has their own."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="task_notes")
    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="task_notes")
    sealed_text = models.BinaryField()
    text = SealedText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "notebook"], name="one_task")]


class Handover(Record):
    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="handovers")
    giver = models.ForeignKey(Session, models.CASCADE, related_name="handovers_given")
    taker = models.ForeignKey(Session, models.CASCADE, related_name="handovers_taken")

    class Meta:
        ordering = ["-created_at"]
