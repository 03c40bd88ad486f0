import re
import threading
from contextlib import suppress
from typing import Any, Self

from buddy.memory.v2.db import base
from buddy.memory.v2.db.schema import MemoryRow

from buzzsite.client import Client, Invalid, Memory, NotFound
from buzzsite.client.arguments import Attributes
from buzzsite.client.buddy.users import PREFIX, check_user, user_of
from buzzsite.client.fitting import cut, storable, warn_of_evictions

MOST_TOPICS, TOPIC_CHARS = 50, 255
CONTROL = re.compile(r"[\x00-\x1f\x7f]+")
# Half of what metadata may hold.
INPUT_BYTES = 32 * 1024


class Gone(threading.local):
    """The rows that this thread knows to be gone, so that its saving one is no stale update."""

    def __init__(self) -> None:
        self.ids: set[str] = set()


class MemoryDb(base.MemoryDb):
    """The global memories of the client's notebook, whoever wrote them."""

    def __init__(self, client: Client) -> None:
        self.client = client
        # Our id for each row that Buddy has seen. It outlives the memory, so that an update that
        # was on its way cannot bring a forgotten one back.
        self._ids: dict[str, str] = {}
        self._gone = Gone()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def read_memories(
        self, user_id: str | None = None, limit: int | None = None, sort: str | None = None
    ) -> list[MemoryRow]:
        """They count as used, since Buddy puts them all in its prompt."""
        check_user(self.client, user_id)
        seen = set(self._ids)
        rows = [self._row(memory) for memory in self.client.memories(scope="global", use=True)]
        self._gone.ids = seen - {row.id for row in rows}
        return (rows if sort == "asc" else rows[::-1])[:limit]

    def memory_exists(self, memory: MemoryRow) -> bool:
        return self._find(str(memory.id)) is not None

    def upsert_memory(self, memory: MemoryRow) -> MemoryRow:
        check_user(self.client, memory.user_id)
        row_id, text = str(memory.id), memory.memory.get("memory", "")
        known = self._find(row_id)
        if known is None and row_id in self._ids and row_id not in self._gone.ids:
            raise NotFound("This memory was forgotten, and stays so.", code="forgotten")
        attributes = _attributes(memory, known)
        try:
            return self._row(self._save(row_id, text, attributes, known))
        except Invalid as refusal:
            if (refusal.code, refusal.field) != ("credential", "metadata"):
                raise
        # The message that it came from held one, which is no reason to lose the memory.
        attributes["metadata"].pop("input")
        return self._row(self._save(row_id, text, attributes, known))

    def delete_memory(self, memory_id: str) -> None:
        if memory := self._find(memory_id):
            self._forget(memory)

    def clear(self) -> bool:
        """Forgets archived and pending ones too. Those of a channel are not Buddy's to clear."""
        for state in ("pending", "archived", "active"):
            for memory in self.client.memories(scope="global", state=state):
                self._forget(memory)
        return True

    def drop_table(self) -> None:
        self.clear()

    def create(self) -> None:
        """A notebook is made by its first write."""

    def table_exists(self) -> bool:
        return True

    def _save(self, row_id: str, text: str, attributes: Attributes, known: Memory | None) -> Memory:
        if known is None:
            attributes["key"] = PREFIX + row_id
            saved = self.client.remember(text, **attributes)
        elif (updated := self.client.update(known.id, text, **attributes)).state == "archived":
            saved = self.client.restore(known.id)
        else:
            return updated
        warn_of_evictions(saved)
        return saved

    def _find(self, row_id: str) -> Memory | None:
        with suppress(NotFound):
            memory = self.client.get(self._ids.get(row_id, row_id))
            return memory if memory.scope == "global" else None
        for state in ("active", "archived"):
            for memory in self.client.memories(scope="global", state=state, key=PREFIX + row_id):
                return memory
        return None

    def _forget(self, memory: Memory) -> None:
        self._ids[_row_id(memory)] = memory.id
        with suppress(NotFound):
            self.client.forget(memory.id)
        self._gone.ids.add(_row_id(memory))

    def _row(self, memory: Memory) -> MemoryRow:
        row_id = _row_id(memory)
        self._ids[row_id] = memory.id
        self._gone.ids.discard(row_id)
        # Any other key, or a time with a zone among Buddy's own local ones, crashes it.
        updated = memory.observed_at.astimezone().replace(tzinfo=None)
        fields: dict[str, Any] = {
            "memory_id": row_id,
            "memory": memory.text,
            "last_updated": updated.isoformat(),
        }
        if memory.topics:
            fields["topics"] = memory.topics
        if isinstance(memory.metadata.get("input"), str):
            fields["input"] = memory.metadata["input"]
        return MemoryRow(
            id=row_id, user_id=user_of(self.client), memory=fields, last_updated=updated
        )


def _row_id(memory: Memory) -> str:
    key = memory.key or ""
    return key.removeprefix(PREFIX) if key.startswith(PREFIX) else memory.id


def _attributes(row: MemoryRow, known: Memory | None) -> Attributes:
    """Made to fit, since Buddy only logs a refusal and the memory would be lost."""
    attributes: Attributes = {}
    if (topics := row.memory.get("topics")) is not None:
        lines = (CONTROL.sub(" ", str(topic)).strip() for topic in storable(topics) if topic)
        attributes["topics"] = [line[:TOPIC_CHARS] for line in lines if line][:MOST_TOPICS]
    if said := row.memory.get("input"):
        own = cut(storable({"input": said}), INPUT_BYTES)
        attributes["metadata"] = (known.metadata if known else {}) | own
    if row.last_updated:
        attributes["observed_at"] = row.last_updated.astimezone()
    return attributes
