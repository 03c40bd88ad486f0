"""Narrows memories by how they are filed, for lists, searches, pages and bulk changes.

Topics and metadata are sealed, so the database cannot compare them. They are opened here, and a
search's index keeps only their hashes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from memories import limits
from memories.errors import Invalid
from memories.models import Channel, Memory, Notebook, Scope
from memories.recall.index import Sieve


@dataclass(frozen=True)
class Filter:
    """A memory passes if it meets every condition that is set."""

    kind: str | None = None
    app: str | None = None
    scope: str | None = None
    channel: Channel | None = None
    for_end_users: bool | None = None
    topics: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    created_after: datetime | None = None
    created_before: datetime | None = None
    observed_after: datetime | None = None
    observed_before: datetime | None = None

    def __post_init__(self) -> None:
        if len(self.topics) > limits.TOPICS:
            raise Invalid(f"A filter is limited to {limits.TOPICS} topics.", field="topics")
        for topic in self.topics:
            limits.check_name(topic, field="topics")
        limits.check_json(self.metadata, field="metadata", limit=limits.MEMORY_BYTES)
        _check_span("created", self.created_after, self.created_before)
        _check_span("observed", self.observed_after, self.observed_before)

    @cached_property
    def labels(self) -> frozenset[str]:
        return labels_of(self, self.topics, self.metadata)

    @property
    def sieve(self) -> Sieve:
        return Sieve(
            list(self.labels),
            created=(self.created_after, self.created_before),
            observed=(self.observed_after, self.observed_before),
        )

    def admits(self, memory: Memory) -> bool:
        """For what an index has found, since two labels may share a hash."""
        return not self.labels or self.labels <= labels_of(memory, memory.topics, memory.metadata)


def select(
    memories: QuerySet[Memory], wanted: Filter, *, first: int | None = None
) -> QuerySet[Memory]:
    """Those that pass. With `first`, no more are opened than it takes to find so many."""
    if not (wanted.topics or wanted.metadata):
        return _in_database(memories, wanted)
    return memories.filter(pk__in=list(islice(passing(memories, wanted), first)))


def passing(memories: QuerySet[Memory], wanted: Filter) -> Iterator[UUID]:
    """The ids of those that pass, in their order."""
    memories, sealed = _in_database(memories, wanted), _sealed(wanted.topics, wanted.metadata)
    if not sealed:
        yield from memories.values_list("pk", flat=True)
        return
    keys = {}
    rows = memories.prefetch_related(None).values_list(
        "pk", "notebook", "sealed_topics", "sealed_metadata"
    )
    for pk, notebook, sealed_topics, sealed_metadata in rows.iterator():
        if notebook not in keys:
            keys[notebook] = Notebook.objects.get(pk=notebook).data_key
        key = keys[notebook]
        topics = Memory.topics.open(key, pk, sealed_topics) if wanted.topics else ()
        metadata = Memory.metadata.open(key, pk, sealed_metadata) if wanted.metadata else {}
        if sealed <= _sealed(topics, metadata):
            yield pk


def labels_of(filed: Any, topics: Sequence[str], metadata: Mapping[str, Any]) -> frozenset[str]:
    """One text for each thing that a filter can ask. `filed` is a filter, a memory or its row."""
    names = ("kind", "app", "for_end_users")
    plain = {f"{name} {value}" for name in names if (value := getattr(filed, name)) is not None}
    return frozenset(plain | _sealed(topics, metadata))


def _sealed(topics: Sequence[str], metadata: Mapping[str, Any]) -> set[str]:
    pairs = (f"metadata {name!r} {_spelled(value)}" for name, value in metadata.items())
    return {*(f"topic {topic}" for topic in topics), *pairs}


def _spelled(value: Any) -> str:
    """Alike for equal JSON values: 1.0 is 1, which is neither true nor "1"."""
    if isinstance(value, dict):
        return f"{{{','.join(f'{name!r}:{_spelled(value[name])}' for name in sorted(value))}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _in_database(memories: QuerySet[Memory], wanted: Filter) -> QuerySet[Memory]:
    conditions = {
        "kind": wanted.kind,
        "app": wanted.app,
        "channel": wanted.channel,
        "channel__isnull": wanted.scope and wanted.scope == Scope.GLOBAL,
        "for_end_users": wanted.for_end_users,
        "created_at__gt": wanted.created_after,
        "created_at__lt": wanted.created_before,
        "observed_at__gt": wanted.observed_after,
        "observed_at__lt": wanted.observed_before,
    }
    return memories.filter(**{name: to for name, to in conditions.items() if to is not None})


def _check_span(name: str, after: datetime | None, before: datetime | None) -> None:
    for side, moment in (("after", after), ("before", before)):
        if moment:
            limits.check_time(moment, field=f"{name}_{side}")
    if after and before and after >= before:
        raise Invalid(f"It must be earlier than {name}_before.", field=f"{name}_after")
