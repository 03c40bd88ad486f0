"""Messages can arrive late or be replayed, and must not undo what was said after them."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from memories.models import Memory, Notebook, Revision, Source
from memories.models.memory import folded
from sessions_app.models import Message


def said_after(message: Message, memory: Memory) -> bool:
    """Whether the memory was written, or said again, after the message was sent."""
    if message.sent_at < min(memory.observed_at, memory.updated_at):
        return True
    cited = memory.sources.values("message_id")
    return _sent_after(message, memory.notebook).filter(pk__in=cited).exists()


def known_before(message: Message, notebook: Notebook) -> QuerySet[Memory]:
    """Every memory of which `said_after` is false."""
    later = Source.objects.filter(message_id__in=_sent_after(message, notebook).values("pk"))
    written = Q(observed_at__lte=message.sent_at) | Q(updated_at__lte=message.sent_at)
    return notebook.memories.filter(written).exclude(pk__in=later.values("memory"))


def corrected_after(message: Message, text: str, memories: Sequence[Memory]) -> bool:
    """Whether one of these used to say the text, and was changed after the message was sent."""
    changed = {
        memory.pk: memory
        for memory in memories
        if memory.version > 1
        and memory.updated_at > message.sent_at
        and folded(memory.text) != folded(text)
    }
    for revision in Revision.objects.filter(memory__in=list(changed)):
        revision.memory = changed[revision.memory_id]
        if folded(revision.text) == folded(text):
            return True
    return False


def _sent_after(message: Message, notebook: Notebook) -> QuerySet[Message]:
    return notebook.messages.filter(created_at__gt=message.sent_at, received_at__gt=message.sent_at)
