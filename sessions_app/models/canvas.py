from django.db import models

from memories.models.channel import Channel, ChannelRecord
from memories.sealing.fields import SealedText


class CanvasVersion(ChannelRecord):
    """One version of the document that a channel's members share. The highest is current."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="canvas_versions")
    version = models.PositiveIntegerField()
    sealed_text = models.BinaryField()
    text = SealedText()

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["channel", "version"], name="one_canvas")]
