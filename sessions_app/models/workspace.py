from django.db import models
from django.utils import timezone

from memories.models.notebook import Notebook, NotebookRecord
from memories.sealing.fields import SealedText


class WorkspaceFile(NotebookRecord):
    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="files")
    sealed_path = models.BinaryField()
    path = SealedText()
    path_digest = models.CharField(max_length=32, editable=False)
    sealed_text = models.BinaryField()
    text = SealedText()
    version = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["notebook", "path_digest"], name="one_file")]
