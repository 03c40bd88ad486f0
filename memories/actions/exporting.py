"""Gathers an agent's notebooks for export. It is not use, and it is logged."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db import OperationalError
from django.db.models import QuerySet

from memories.access import Actor, check_notebook, check_owner
from memories.actions.activity import log
from memories.errors import Invalid, NotFound, Unavailable
from memories.exchange.exporters import FORMATS, fit
from memories.exchange.fields.rows import TIMES
from memories.exchange.records import Bundle, Cited, Core, Earlier, Entry, Profile, Room, Version
from memories.limits import NAME_CHARS, check_name
from memories.models import Agent, Channel, Memory, Notebook, Revision, Source, Verb

logger = logging.getLogger(__name__)

COPIED = (
    *("text", "key", "kind", "state", "app", "pinned", "shareable", "metadata", "origin"),
    *("confirmed", "reason", "version", "for_end_users", "said_openly", "expires_at", *TIMES),
)


@dataclass(frozen=True)
class Selection:
    """With none of these, an owner gets every notebook, and an agent only the owner's own."""

    user_id: str = ""
    own_only: bool = False
    # If given, only the memories among these are taken, and no core.
    among: QuerySet[Memory] | None = None

    def is_everyone_for(self, actor: Actor) -> bool:
        return not (self.user_id or self.own_only) and actor.agent is None


EVERYTHING = Selection()


def export_memories(
    *, actor: Actor, agent: Agent, format: str, selection: Selection = EVERYTHING
) -> Bundle:
    if format not in (*FORMATS, "buddy"):
        raise Invalid(f"The format must be one of: {', '.join(FORMATS)}.", field="format")
    bundle = Bundle(profile=Profile(agent.name, agent.model, agent.instructions))
    for notebook in selected_notebooks(actor, agent, selection):
        check_notebook(actor, notebook)
        bundle.entries += _entries(notebook, selection.among)
        if selection.among is None and (versions := notebook.core_versions.order_by("version")):
            kept = tuple(Version(row.version, row.text, row.created_at) for row in versions)
            bundle.cores.append(Core(kept, notebook.user_id))
    bundle = fit(bundle, format)
    if selection.among is not None:
        bundle.notes.append("Core, and memories outside the filters, were left out.")
    _log_export(actor, agent, count=len(bundle.entries), format=format)
    return bundle


def room_of(channel: Channel, notebook: Notebook) -> Room:
    """Another owner's channel bears their name, or an import would take it for one of ours."""
    name = channel.name
    if channel.account.owner_id != notebook.agent.owner_id:
        name = f"{channel.account.owner.username}/{name}"[:NAME_CHARS]
    return Room(name, str(channel.kind), channel.shared)


def selected_notebooks(actor: Actor, agent: Agent, selection: Selection) -> list[Notebook]:
    user_id = selection.user_id
    check_name(user_id, field="user_id", blank=True)
    notebooks = agent.notebooks.select_related("account").order_by("account__user_id")
    if selection.is_everyone_for(actor):
        check_owner(actor, agent.owner_id, what="agent")
        return list(notebooks)
    found = list(notebooks.filter(account__user_id=user_id))
    if user_id and not found:
        # A slip of the finger must not pass for a backup.
        raise NotFound("end user", field="user_id")
    return found


def whose(bundle: Bundle) -> str:
    people = bundle.people()
    holders = ["the owner"] if "" in people else []
    if count := len(people - {""}):
        holders.append("1 end user" if count == 1 else f"{count:,} end users")
    what = "memories and conversations" if bundle.conversations else "memories"
    return f"It holds {what} of {' and of '.join(holders)}." if holders else "It holds nothing."


def _log_export(actor: Actor, agent: Agent, *, count: int, format: str) -> None:
    """A full disk is when people most need their data out, so the server's log stands in."""
    try:
        log(actor, Verb.EXPORTED, agent=agent, count=count, code=format)
    except OperationalError as error:
        if Unavailable.because_of(error).code != "disk_full":
            raise
        logger.warning("Exported %d memories of agent %s, with no room to log it.", count, agent.pk)


def _entries(notebook: Notebook, among: QuerySet[Memory] | None) -> Iterator[Entry]:
    rows = notebook.memories.all() if among is None else notebook.memories.filter(pk__in=among)
    # Read in this order, a memory revised meanwhile still has all the versions before its own.
    memories = list(rows.defer("sealed_vector").order_by("created_at", "pk"))
    revisions, sources = _revisions(notebook), _sources(notebook)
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
            outdated_by=str(memory.outdated_by_id or ""),
            sources=tuple(sources.get(memory.pk, ())),
            revisions=tuple(r for r in revisions.get(memory.pk, ()) if r.version < memory.version),
            **{name: getattr(memory, name) for name in COPIED},
        )


def _sources(notebook: Notebook) -> dict[UUID, list[Cited]]:
    key, found = notebook.data_key, defaultdict(list)
    for row in Source.objects.filter(memory__notebook=notebook).iterator():
        evidence = Source.evidence.open(key, row.pk, row.sealed_evidence)
        found[row.memory_id].append(
            Cited(str(row.message_id), row.version, evidence, row.created_at)
        )
    return found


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
