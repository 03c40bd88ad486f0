"""The JSON of each record.

These are plain functions because a DRF serializer costs more than the search that it reports.
Their return types are what the OpenAPI schema is made from, so the two cannot drift apart.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from typing_extensions import TypedDict

from memories.actions.remember import Saved
from memories.models import Channel, Kind, Memory, Revision, Scope, State


class MemoryJSON(TypedDict):
    id: UUID
    text: str
    key: str | None
    kind: Kind
    scope: Scope
    channel: UUID | None
    app: str | None
    topics: list[str]
    metadata: dict[str, Any]
    pinned: bool
    shareable: bool
    for_end_users: bool
    state: State
    reason: str | None
    replaces: UUID | None
    outdated_by: UUID | None
    origin: str
    confirmed: bool
    version: int
    observed_at: datetime
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime
    expires_at: datetime | None


class SourceJSON(TypedDict):
    message: UUID
    version: int
    evidence: str


class CitedMemoryJSON(MemoryJSON):
    sources: list[SourceJSON]


class ReplacedJSON(TypedDict):
    version: int
    text: str
    app: str | None


class WrittenMemoryJSON(MemoryJSON):
    replaced: ReplacedJSON | None


class SavedMemoryJSON(WrittenMemoryJSON):
    evicted: list[UUID]


class FoundMemoryJSON(MemoryJSON):
    score: float
    relevant: bool


class VersionJSON(TypedDict):
    version: int
    text: str
    kind: str
    topics: list[str]
    origin: str
    created_at: datetime


class DocumentJSON(TypedDict):
    text: str
    version: int
    updated_at: datetime | None


class ChannelJSON(TypedDict):
    id: UUID
    name: str
    kind: str
    shared: bool
    created_at: datetime


def memory_json(memory: Memory) -> MemoryJSON:
    return {
        "id": memory.pk,
        "text": memory.text,
        "key": memory.key or None,
        "kind": Kind(memory.kind),
        "scope": memory.scope,
        "channel": memory.channel_id,
        "app": memory.app or None,
        "topics": memory.topics,
        "metadata": memory.metadata,
        "pinned": memory.pinned,
        "shareable": memory.shareable,
        "for_end_users": memory.for_end_users,
        "state": State(memory.state),
        "reason": memory.reason or None,
        "replaces": memory.replaces_id,
        "outdated_by": memory.outdated_by_id,
        "origin": memory.origin,
        "confirmed": memory.confirmed,
        "version": memory.version,
        "observed_at": memory.observed_at,
        "created_at": memory.created_at,
        "updated_at": memory.updated_at,
        "last_used_at": memory.last_used_at,
        "expires_at": memory.expires_at,
    }


def written_json(saved: Saved) -> WrittenMemoryJSON:
    replaced: ReplacedJSON | None = None
    if before := saved.replaced:
        replaced = {"version": before.version, "text": before.text, "app": before.app or None}
    return {**memory_json(saved.memory), "replaced": replaced}


def cited_memory_json(memory: Memory) -> CitedMemoryJSON:
    sources: list[SourceJSON] = [
        {"message": source.message_id, "version": source.version, "evidence": source.evidence}
        for source in memory.sources.all()
    ]
    return {**memory_json(memory), "sources": sources}


def history_json(memory: Memory) -> list[VersionJSON]:
    versions: Sequence[Memory | Revision] = [*memory.revisions.all(), memory]
    return [
        {
            "version": version.version,
            "text": version.text,
            "kind": version.kind,
            "topics": version.topics,
            "origin": version.origin,
            "created_at": memory.updated_at if version is memory else version.created_at,
        }
        for version in versions
    ]


def document_json(version: Any) -> DocumentJSON:
    """A version of core or of a canvas. One that was never written is empty, at version 0."""
    if version is None:
        return {"text": "", "version": 0, "updated_at": None}
    return {"text": version.text, "version": version.version, "updated_at": version.created_at}


def channel_json(channel: Channel) -> ChannelJSON:
    return {
        "id": channel.pk,
        "name": channel.name,
        "kind": channel.kind,
        "shared": channel.shared,
        "created_at": channel.created_at,
    }
