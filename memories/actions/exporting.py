"""Gathers an agent's notebooks for export. It is not use, and it is logged."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from memories.access import Actor, check_notebook, check_owner
from memories.actions.activity import log
from memories.errors import Invalid, NotFound
from memories.exchange.destinations import FORMATS, fit
from memories.exchange.records import Bundle, Core, Earlier, Entry, Profile, Room, Version
from memories.exchange.rows import TIMES
from memories.limits import NAME_CHARS, check_name
from memories.models import Agent, Channel, Notebook, Revision, Verb

COPIED = (
    *("text", "key", "kind", "state", "app", "pinned", "shareable", "metadata", "origin"),
    *("confirmed", "reason", "version", *TIMES),
)


def export_memories(*, actor: Actor, agent: Agent, format: str, user_id: str = "") -> Bundle:
    """With no `user_id`, an owner gets every notebook, and an agent only the owner's own."""
    if format not in (*FORMATS, "buddy"):
        raise Invalid(f"The format must be one of: {', '.join(FORMATS)}.", field="format")
    bundle = Bundle(profile=Profile(agent.name, agent.model, agent.instructions))
    for notebook in _notebooks(actor, agent, user_id):
        check_notebook(actor, notebook)
        bundle.entries += _entries(notebook)
        if versions := notebook.core_versions.order_by("version"):
            kept = tuple(Version(row.version, row.text, row.created_at) for row in versions)
            bundle.cores.append(Core(kept, notebook.user_id))
    bundle = fit(bundle, format)
    log(actor, Verb.EXPORTED, agent=agent, count=len(bundle.entries), code=format)
    return bundle


def room_of(channel: Channel, notebook: Notebook) -> Room:
    """Another owner's channel bears their name, or an import would take it for one of ours."""
    name = channel.name
    if channel.account.owner_id != notebook.agent.owner_id:
        name = f"{channel.account.owner.username}/{name}"[:NAME_CHARS]
    return Room(name, str(channel.kind), channel.shared)


def _notebooks(actor: Actor, agent: Agent, user_id: str) -> list[Notebook]:
    check_name(user_id, field="user_id", blank=True)
    notebooks = agent.notebooks.select_related("account").order_by("account__user_id")
    if not user_id and actor.agent is None:
        check_owner(actor, agent.owner_id, what="agent")
        return list(notebooks)
    found = list(notebooks.filter(account__user_id=user_id))
    if user_id and not found:
        # A slip of the finger must not pass for a backup.
        raise NotFound("end user", field="user_id")
    return found


def _entries(notebook: Notebook) -> Iterator[Entry]:
    # Read in this order, a memory revised meanwhile still has all the versions before its own.
    memories = list(notebook.memories.defer("sealed_vector").order_by("created_at", "pk"))
    revisions = _revisions(notebook)
    channels = Channel.objects.filter(pk__in=notebook.memories.values("channel_id"))
    rooms = {c.pk: room_of(c, notebook) for c in channels.select_related("account__owner")}
    for memory in memories:
        if memory.channel_id and memory.channel_id not in rooms:
            continue  # Erased with its channel a moment ago.
        yield Entry(
            id=str(memory.pk),
            user_id=notebook.user_id,
            channel=rooms[memory.channel_id] if memory.channel_id else None,
            topics=tuple(memory.topics),
            replaces=str(memory.replaces_id or ""),
            revisions=tuple(r for r in revisions.get(memory.pk, ()) if r.version < memory.version),
            **{name: getattr(memory, name) for name in COPIED},
        )


def _revisions(notebook: Notebook) -> dict[UUID, list[Earlier]]:
    key, found = notebook.data_key, defaultdict(list)
    for row in Revision.objects.filter(memory__notebook=notebook).iterator():
        found[row.memory_id].append(
            Earlier(
                version=row.version,
                text=Revision.text.open(key, row.pk, row.sealed_text),
                created_at=row.created_at,
                kind=row.kind,
                topics=tuple(Revision.topics.open(key, row.pk, row.sealed_topics)),
                origin=row.origin,
                observed_at=row.observed_at,
            )
        )
    return found
