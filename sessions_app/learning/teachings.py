"""What some messages did to the notebook, for taking it back."""

from collections.abc import Sequence
from typing import NamedTuple

from memories.models import Memory, Notebook, Source
from sessions_app.models import Message


class Teaching(NamedTuple):
    """With neither `added` nor `revised`, they only repeated what was known anyway."""

    memory: Memory
    added: bool
    revised: bool
    # No other message has said it.
    is_alone: bool


def teachings(notebook: Notebook, messages: Sequence[Message]) -> list[Teaching]:
    arrived = {message.pk: message.received_at for message in messages}
    said = Source.objects.filter(memory__notebook=notebook, explains=False)
    found: dict[Memory, Teaching] = {}
    for source in said.filter(message_id__in=arrived).select_related("memory"):
        [memory], since = notebook.claim([source.memory]), arrived[source.message_id]
        others = memory.sources.filter(explains=False).exclude(message_id__in=arrived)
        added = memory.created_at >= since
        revised = not added and source.version == memory.version and memory.updated_at >= since
        others = others.filter(version=memory.version) if revised else others
        if memory not in found or (revised and not found[memory].added):
            found[memory] = Teaching(memory, added, revised, not others.exists())
    return list(found.values())
