import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from buzzsite.client import Client, Invalid, Memory, NotFound
from buzzsite.client.fitting import warn_of_evictions
from buzzsite.client.langgraph.items import as_item, as_memory, expiry, memory_key, named, under
from buzzsite.client.langgraph.matching import is_within, meets

# The most that one search gives.
MOST_FOUND = 1000
# Each refresh is a new version of the memory, so one waits until this much of the life is spent.
REFRESH_AFTER = 0.1


class Store(BaseStore):
    """`user_at` is the place in a namespace that names the end user: 1 in ("memories", user_id).

    Each then has a notebook of their own. Without it, all items are in the client's notebook.
    """

    supports_ttl = True

    def __init__(
        self, client: Client, *, user_at: int | None = None, ttl: TTLConfig | None = None
    ) -> None:
        if not isinstance(client, Client):
            raise Invalid("Give a Client, which serves async graphs too.", field="client")
        if user_at is not None and (user_at < 0 or client.user_id):
            raise Invalid("It counts from 0, and needs a client with no user_id.", field="user_at")
        self.client, self.user_at, self.ttl_config = client, user_at, ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get(op)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
        self._put(op)
        return None

    def _get(self, op: GetOp) -> Item | None:
        client, key = self._notebook(op.namespace), memory_key(op.namespace, op.key)
        for memory in client.memories(key=key, use=True) or _brought_back(client, key):
            if op.refresh_ttl:
                _refresh(client, memory)
            found = as_item(memory)
            return Item(**{name: getattr(found, name) for name in Item.__slots__})
        return None

    def _put(self, op: PutOp) -> None:
        client = self._notebook(op.namespace)
        if op.value is None:
            client.forget_many(metadata=named(op.namespace, op.key))
            return
        text, attributes = as_memory(op, op.value)
        saved = client.remember(text, **attributes)
        if saved.text != text:  # A save overlooks a change of case or spacing.
            client.update(saved.id, text)
        warn_of_evictions(saved)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        end, metadata = op.offset + op.limit, under(op.namespace_prefix)
        found: dict[str, tuple[SearchItem, Client, Memory]] = {}
        for client in self._notebooks(op.namespace_prefix) if end > 0 else ():
            memories: Sequence[Memory]
            if op.query and op.query.strip():
                limit = MOST_FOUND if op.filter else min(end, MOST_FOUND)
                memories = client.recall(
                    op.query, limit=limit, metadata=metadata | {"indexed": True}
                )
            else:
                memories = client.memories(metadata=metadata)
            found |= {memory.id: (as_item(memory), client, memory) for memory in memories}
        passing = [each for each in found.values() if meets(each[0].value, op.filter or {})]
        passing.sort(key=lambda each: (each[0].score or 0, each[0].updated_at), reverse=True)
        for _, client, memory in passing[op.offset : end] if op.refresh_ttl else ():
            _refresh(client, memory)
        return [item for item, _, _ in passing[op.offset : end]]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        start = next((each.path for each in conditions if each.match_type == "prefix"), ())
        prefix = list(takewhile(lambda label: label != "*", start))
        in_use = {
            tuple(memory.metadata["namespace"])
            for client in self._notebooks(prefix)
            for memory in client.memories(metadata=under(prefix))
        }
        matching = (name for name in in_use if all(is_within(name, each) for each in conditions))
        return sorted({name[: op.max_depth] for name in matching})[op.offset : op.offset + op.limit]

    def _notebook(self, namespace: Sequence[str]) -> Client:
        if self.user_at is None or len(namespace) <= self.user_at:
            return self.client
        return self.client.for_user(namespace[self.user_at])

    def _notebooks(self, prefix: Sequence[str]) -> list[Client]:
        """A prefix that stops short of the end user spans them all."""
        if self.user_at is None or len(prefix) > self.user_at:
            return [self._notebook(prefix)]
        return [self.client, *(self.client.for_user(user.user_id) for user in self.client.users())]


def _brought_back(client: Client, key: str) -> list[Memory]:
    """An item that the cap or disuse archived is still there for whoever asks for it by name."""
    now = datetime.now(UTC)
    for memory in client.memories(key=key, state="archived"):
        if memory.reason in ("evicted", "stale") and (memory.expires_at or now) >= now:
            warn_of_evictions(restored := client.restore(memory.id))
            return [restored]
    return []


def _refresh(client: Client, memory: Memory) -> None:
    minutes = memory.metadata.get("ttl")
    if not (memory.expires_at and (renewed := expiry(minutes))):
        return
    if renewed - memory.expires_at > timedelta(minutes=minutes or 0) * REFRESH_AFTER:
        with suppress(NotFound):  # It was deleted meanwhile, or is the owner's and read-only.
            client.update(memory.id, expires_at=renewed)
