"""Messages can arrive late or be replayed, and must not undo what was said after them."""

from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.models import Memory, Notebook, Revision, Source
from memories.models.memory import text_digest
from memories.prepared import prepared
from sessions_app.models import Message


def said_after(message: Message, memory: Memory) -> bool:
    """Whether the memory was written, or said again, after the message was sent."""
    if _latest_time(message) < min(memory.observed_at, memory.updated_at):
        return True
    cited = memory.sources.values("message_id")
    return _sent_after(message, memory.notebook).filter(pk__in=cited).exists()


def known_before(message: Message, notebook: Notebook) -> QuerySet[Memory]:
    """Every memory of which `said_after` is false."""
    sent = _latest_time(message)
    later = Source.objects.filter(message_id__in=_sent_after(message, notebook).values("pk"))
    written = Q(observed_at__lte=sent) | Q(updated_at__lte=sent)
    return notebook.memories.filter(written).exclude(pk__in=later.values("memory"))


def corrected_after(message: Message, text: str, notebook: Notebook) -> bool:
    """Whether a memory, in any scope, used to say the text and was changed after the message."""
    sent = _latest_time(message)
    return bool(_corrected(notebook.pk, text_digest(notebook, text), sent))


@prepared
def _corrected(notebook_id: UUID, digest: str, sent: datetime) -> "QuerySet[Revision, UUID]":
    # As a subquery, so that the database starts from the digest and not from the notebook.
    changed = Memory.objects.filter(
        pk=OuterRef("memory"), notebook=notebook_id, updated_at__gt=sent, observed_at__gt=sent
    ).exclude(text_digest=digest)
    return Revision.objects.filter(Exists(changed), text_digest=digest).values_list("pk", flat=True)


def _sent_after(message: Message, notebook: Notebook) -> QuerySet[Message]:
    sent = _latest_time(message)
    return notebook.messages.filter(created_at__gt=sent, received_at__gt=sent)


def _latest_time(message: Message) -> datetime:
    """A time given in whole seconds stands for any moment in that second."""
    sent = message.sent_at
    return sent if sent.microsecond else min(sent.replace(microsecond=999_999), message.received_at)
