"""The one-click changes, to one memory or to a selection."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.urls import reverse
from django.views.decorators.http import require_POST

from buzzsite.pages.knowledge.editing import NOT_THEIR_CHANNEL
from buzzsite.pages.knowledge.rows import find_memory
from buzzsite.pages.outcome import counted, done
from buzzsite.pages.page import PageRequest, page
from memories.access import as_id, channels_seen_by, find, memories_of
from memories.actions import bulk
from memories.actions.accounts import mark_archive_seen
from memories.actions.attributes import Attributes
from memories.actions.erase import BATCH
from memories.actions.restore import restore
from memories.errors import Invalid, NotFound
from memories.models import Memory, Owner

REVISIONS: dict[str, tuple[Attributes, str]] = {
    "pin": ({"pinned": True}, "Pinned {}."),
    "unpin": ({"pinned": False}, "Unpinned {}."),
    "share": ({"shareable": True}, "Made {} shareable."),
    "unshare": ({"shareable": False}, "Made {} private."),
}


@page
@require_POST
def change(request: PageRequest) -> HttpResponse:
    actor, action = request.actor, request.POST.get("action", "")
    memories = selection(request.owner, request.POST)
    if action in REVISIONS:
        attributes, said = REVISIONS[action]
        count = bulk.revise_all(actor=actor, memories=memories, **attributes)
    elif action == "scope":
        count, said = _move(request, memories), "Changed the scope of {}."
    elif action == "confirm":
        count, said = bulk.confirm_all(actor=actor, memories=memories), "Confirmed {}."
    elif action in ("restore", "approve"):
        restored = bulk.restore_all(actor=actor, memories=memories)
        return _restored(request, restored, "Restored" if action == "restore" else "Approved")
    elif action == "reject":
        count, said = bulk.reject_all(actor=actor, memories=memories), "Rejected {}."
    elif action in ("keep", "replace"):
        count = bulk.settle_outdated(actor=actor, memories=memories, still_true=action == "keep")
        said = "Kept {} as still true." if action == "keep" else "Archived {} as no longer true."
    else:
        raise Invalid("There is no such action.", field="action")
    return done(request, said.format(counted(count)), then=reverse("knowledge"))


@page
@require_POST
def restore_version(request: PageRequest, pk: UUID, to_version: int, version: int) -> HttpResponse:
    memory = find_memory(request.owner, pk)
    memory, evicted = restore(
        actor=request.actor, memory=memory, to_version=to_version, version=version
    )
    said = f"Restored version {to_version}."
    return done(request, said, evicted=len(evicted), then=reverse("memory", args=[memory.pk]))


@page
@require_POST
def answer_archive_banner(request: PageRequest) -> HttpResponse:
    actor, owner, then = request.actor, request.owner, reverse("knowledge")
    if request.POST.get("action") != "restore":
        mark_archive_seen(actor=actor, owner=owner)
        return done(request, "They stay in the archive.", then=then)
    return _restored(request, bulk.restore_newly_archived(actor=actor, owner=owner), "Restored")


def _restored(request: PageRequest, restored: bulk.Restored, verb: str) -> HttpResponse:
    said = f"{verb} {counted(restored.active)}."
    if restored.no_room:
        said += f" The cap had no room for {restored.no_room:,} more, now in the archive."
    return done(request, said, evicted=restored.evicted, then=reverse("knowledge"))


def selection(owner: Owner, asked: QueryDict) -> QuerySet[Memory]:
    """The memories that were ticked. If one is missing, nothing is done to the others."""
    ids = ticked_ids(asked)
    memories = memories_of(owner).filter(pk__in=ids)
    if memories.count() < len(ids):
        raise NotFound("memory")
    return memories


def ticked_ids(asked: QueryDict) -> set[UUID]:
    ids = {as_id(pk, what="memory") for pk in asked.getlist("id")}
    if not 0 < len(ids) <= BATCH:
        raise Invalid(f"Select between 1 and {BATCH} memories first.", field="id")
    return ids


def _move(request: PageRequest, memories: QuerySet[Memory]) -> int:
    pk = request.POST.get("to_channel")
    channel = find(channels_seen_by(request.owner), pk, what="channel") if pk else None
    try:
        return bulk.revise_all(actor=request.actor, memories=memories, channel=channel)
    except NotFound as missing:
        if missing.field != "channel":
            raise
        raise Invalid(f"{NOT_THEIR_CHANNEL} Nothing was changed.") from None
