from django.db import models
from django.db.models import Q

from memories.models import Channel, Notebook


class Snapshot(models.Model):
    """A saved index of passages, or the count of messages that will call for one.

    It has the id of its holder, which is a channel or a notebook.
    """

    id = models.UUIDField(primary_key=True)
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    notebook = models.ForeignKey(Notebook, models.CASCADE, null=True, related_name="+")
    # Those whose messages it may hold. Whatever takes a message out of one destroys the key.
    channels = models.ManyToManyField(Channel, related_name="snapshots")

    # The key of its parts, sealed with its holder's. Empty if there is nothing to load.
    sealed_key = models.BinaryField(default=b"")
    # The edition that a worker is writing. It counts only if it is still named here at the end.
    draft = models.UUIDField(null=True)
    size = models.PositiveIntegerField(default=0, help_text="How many messages it holds.")
    newest = models.DateTimeField(null=True, help_text="It holds none that was received later.")
    behind = models.PositiveIntegerField(default=0, help_text="How many were embedded since.")
    # Doubles as a lease: a worker moves it ahead while it works.
    due_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="due_snapshots")
        ]

    def __str__(self) -> str:
        return f"snapshot {self.id.hex[:8]}"


class SnapshotPart(models.Model):
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="parts")
    edition = models.UUIDField()
    number = models.PositiveIntegerField()
    sealed_bytes = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edition", "number"], name="one_part")]

    def __str__(self) -> str:
        return f"part {self.number}"
