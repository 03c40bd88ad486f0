from django.db import models

from memories.models import Notebook
from memories.models.record import Record


class Sweep(Record):
    """A forgetting whose retellings have yet to be withheld. It is deleted once they are."""

    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="sweeps")
    tombstones = models.JSONField(help_text="Their ids.")
    replies = models.JSONField(help_text="The ids of the replies that were given the memories.")
    redact = models.BooleanField()
