"""Tools on many memories at once. The chat page goes without, since small models have no room."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from memories.actions.forget import forget_many, wordings
from memories.actions.remember_all import naming_item
from memories.actions.writes.locking import embedding_first
from memories.recall.filtering import Filter, select
from memories.recall.remains import Remains
from sessions_app.tools import Binding, Result
from sessions_app.tools.definition import Absent, Day, by_handle, end_of, left_out, tool
from sessions_app.tools.memory import (
    KindFilter,
    KindName,
    Statement,
    Topics,
    may_read,
    may_write,
    memory_line,
    remember,
)

MOST_AT_ONCE = 50
PAGE_SIZE = 25

Since = Annotated[Day | Absent, left_out("The earliest day that it may date from.")]
Until = Annotated[Day | Absent, left_out("The latest day that it may date from.")]


@tool(offered=may_read, read_only=True)
def list_memories(
    binding: Binding,
    kind: KindFilter = None,
    topics: Topics = None,
    since: Since = None,
    until: Until = None,
    page: Annotated[int, Field(ge=1, le=10_000)] = 1,
) -> Result:
    """List what you remember about the person, latest first. To answer a question, use recall."""
    wanted = Filter(
        kind=kind,
        topics=topics or (),
        observed_after=end_of(since - timedelta(days=1)) - timedelta.resolution if since else None,
        observed_before=end_of(until) if until else None,
    )
    latest = binding.reach.memories().defer("sealed_vector").order_by("-observed_at", "pk")
    end = page * PAGE_SIZE
    found = list(select(latest, wanted, first=end + 1)[end - PAGE_SIZE : end + 1])
    lines = [memory_line(memory) for memory in found[:PAGE_SIZE]]
    if len(found) > PAGE_SIZE:
        lines.append(f"There are more on page {page + 1}.")
    return Result("\n".join(lines) or "No memory matches.", found[:PAGE_SIZE])


@tool(offered=may_write)
def save_memories(
    binding: Binding,
    texts: Annotated[list[Statement], Field(min_length=1, max_length=MOST_AT_ONCE)],
    kind: KindName = None,
    topics: Topics = None,
) -> Result:
    """Save several memories as remember does: all of them, or none."""

    def save() -> Result:
        told = []
        for place, text in enumerate(texts):
            with naming_item(place, among="texts"):
                told.append(remember.function(binding, text, kind=kind, topics=topics))
        return Result("\n".join(r.text for r in told), [m for r in told for m in r.memories])

    return embedding_first(save, binding.notebook, texts=texts)


@tool(offered=may_write, destructive=True)
def forget_memories(
    binding: Binding, ids: Annotated[list[str], Field(min_length=1, max_length=MOST_AT_ONCE)]
) -> Result:
    """Erase several memories for good, by their ids: all, or none. Do it when the person asks."""
    chosen = []
    for place, given in enumerate(ids):
        with naming_item(place, among="ids"):
            chosen.append(by_handle(binding.reach.memories(), given, what="memory").pk)
    memories = binding.notebook.memories.filter(pk__in=chosen)
    texts = wordings(memories)
    count = forget_many(actor=binding.actor, notebook=binding.notebook, memories=memories)
    return Result(f"Forgot {count}. {Remains(binding.reach).warning(texts)}".strip())
