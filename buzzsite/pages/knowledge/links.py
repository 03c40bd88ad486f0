"""The `[[key]]` links between the memories of a notebook."""

import re
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from memories.errors import Unreadable
from memories.models import Memory, State
from memories.models.memory import key_digest

LINK = re.compile(r"\[\[([^\[\]\n]{1,255})\]\]")
MOST_LINKS = 100
MOST_READ = 10_000


@dataclass(frozen=True)
class Piece:
    text: str
    is_link: bool = False
    target: UUID | None = None


def linked_text(memory: Memory) -> list[Piece]:
    """A key in the memory's own scope wins over a global one, and that over another channel's."""
    parts = LINK.split(memory.text, maxsplit=MOST_LINKS)
    digests = {key: key_digest(memory.notebook, key.strip()) for key in parts[1::2]}
    found = memory.notebook.memories.filter(key_digest__in=set(digests.values()) - {""})
    best_last = sorted(
        found.values_list("channel", "key_digest", "pk"),
        key=lambda row: (row[0] == memory.channel_id, row[0] is None),
    )
    targets = {digest: pk for _, digest, pk in best_last}
    return [
        Piece(f"[[{part}]]", True, targets.get(digests[part])) if at % 2 else Piece(part)
        for at, part in enumerate(parts)
    ]


def linking_to(memory: Memory) -> list[UUID]:
    if not (key := memory.key):
        return []
    others = memory.notebook.memories.filter(state=State.ACTIVE).exclude(pk=memory.pk)
    found = []
    for pk, sealed in others.order_by("-created_at").values_list("pk", "sealed_text")[:MOST_READ]:
        with suppress(Unreadable):  # Its own row says so, wherever it is listed.
            if key in map(str.strip, LINK.findall(Memory.text.open(memory.data_key, pk, sealed))):
                found.append(pk)
    return found[:MOST_LINKS]
