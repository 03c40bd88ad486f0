"""Messages can arrive late or be replayed, and must not undo what was said after them."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from memories.models import Memory, Notebook, Revision, Source
from memories.models.memory import folded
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


def corrected_after(message: Message, text: str, memories: Sequence[Memory]) -> bool:
    """Whether one of these used to say the text, and was changed after the message was sent."""
    sent = _latest_time(message)
    changed = {
        memory.pk: memory
        for memory in memories
        if memory.version > 1 and memory.updated_at > sent and folded(memory.text) != folded(text)
    }
    for revision in Revision.objects.filter(memory__in=list(changed)):
        revision.memory = changed[revision.memory_id]
        if folded(revision.text) == folded(text):
            return True
    return False


def _sent_after(message: Message, notebook: Notebook) -> QuerySet[Message]:
    sent = _latest_time(message)
    return notebook.messages.filter(created_at__gt=sent, received_at__gt=sent)


def _latest_time(message: Message) -> datetime:
    """A time given in whole seconds stands for any moment in that second."""
    sent = message.sent_at
    return sent if sent.microsecond else min(sent.replace(microsecond=999_999), message.received_at)
