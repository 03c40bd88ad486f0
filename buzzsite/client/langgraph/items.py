"""Turns an item into a memory that its owner can read and correct, and back.

A value's words become the memory's text, and are kept nowhere else, so that a correction in
Knowledge reaches the agent. A value with no field for its words is written whole, as JSON.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from langgraph.store.base import PutOp, SearchItem

from buzzsite.client import Memory
from buzzsite.client.arguments import Attributes
from buzzsite.client.encoding import encode

TEXT_FIELDS = ("content", "text", "memory", "data")


def memory_key(namespace: Sequence[str], key: str) -> str:
    """A digest, since an item's names may be longer than a memory's key."""
    return f"langgraph/{uuid5(NAMESPACE_URL, json.dumps([*namespace, key]))}"


def under(prefix: Sequence[str]) -> dict[str, Any]:
    """The metadata of every item whose namespace starts so."""
    return {"store": "langgraph", **{f"namespace.{at}": label for at, label in enumerate(prefix)}}


def named(namespace: Sequence[str], key: str) -> dict[str, Any]:
    return {**under(namespace), "namespace": list(namespace), "item": key}


def as_memory(put: PutOp, value: Mapping[str, Any]) -> tuple[str, Attributes]:
    metadata = named(put.namespace, put.key) | {"indexed": put.index is not False, "ttl": put.ttl}
    if path := _path_to_words(value):
        text, metadata["words_at"], metadata["rest"] = (
            _at(value, path),
            path,
            _with(value, path, ""),
        )
    else:
        text = encode(value).decode()
    key = memory_key(put.namespace, put.key)
    return text, {"key": key, "metadata": metadata, "expires_at": expiry(put.ttl)}


def as_item(memory: Memory) -> SearchItem:
    return SearchItem(
        tuple(memory.metadata["namespace"]),
        memory.metadata["item"],
        _value(memory),
        memory.created_at,
        memory.updated_at,
        score=getattr(memory, "score", None),
    )


def expiry(minutes: float | None) -> datetime | None:
    return None if minutes is None else datetime.now(UTC) + timedelta(minutes=minutes)


def _value(memory: Memory) -> dict[str, Any]:
    if path := memory.metadata.get("words_at"):
        return _with(memory.metadata["rest"], path, memory.text)
    with suppress(ValueError):
        if isinstance(value := json.loads(memory.text), dict):
            return value
    return {"content": memory.text}  # Its owner has rewritten it in plain words.


def _path_to_words(value: Any) -> list[str]:
    for name in TEXT_FIELDS if isinstance(value, Mapping) else ():
        if isinstance(inner := value.get(name), str) and inner.strip():
            return [name]
        if deeper := _path_to_words(inner):
            return [name, *deeper]
    return []


def _at(value: Any, path: list[str]) -> str:
    return _at(value[path[0]], path[1:]) if path else value


def _with(value: Any, path: list[str], words: str) -> Any:
    return {**value, path[0]: _with(value[path[0]], path[1:], words)} if path else words
