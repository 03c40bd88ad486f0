"""Which messages the worker has yet to prepare. Until then they are found by keyword."""

from django.db.models import QuerySet

from memories.embedding.embedder import current_embedder
from memories.embedding.vectors import without_vector
from sessions_app.models import Message
from sessions_app.recall.history import CUTS


def searchable() -> QuerySet[Message]:
    return Message.objects.filter(in_history=True, withheld=False, channel__erased_at=None)


def unembedded() -> QuerySet[Message]:
    return without_vector(searchable(), suffix=CUTS)


def unprepared() -> QuerySet[Message]:
    """Those that this process can do something for."""
    return unembedded() if current_embedder() else unchecked()


def unchecked() -> QuerySet[Message]:
    """Not yet read for credentials, which happens with embeddings off too."""
    return searchable().filter(holds_credential=None)
