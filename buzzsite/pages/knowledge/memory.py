"""A memory's page: where it came from, how it changed, and which replies it was given to."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from buzzsite.pages.knowledge import rows
from buzzsite.pages.knowledge.differences import differences
from buzzsite.pages.knowledge.links import linked_text, linking_to
from buzzsite.pages.page import PageRequest, page
from memories.access import channels_of
from memories.errors import Unreadable
from memories.models import Memory, Revision, State
from sessions_app.access import traces_of
from sessions_app.models import Message

VERSIONS_A_PAGE = 10
LATEST = 10


@page
def memory_page(request: PageRequest, pk: UUID) -> HttpResponse:
    memory = rows.find_memory(request.owner, pk)
    context: dict[str, Any] = {"memory": memory, "trace_days": settings.TRACE_DAYS}
    # A damaged memory still has its page, which says so and offers to forget it.
    with suppress(Unreadable):
        context |= {
            "pieces": linked_text(memory),
            "topics": memory.topics,
            "linking": rows.load(request.owner, linking_to(memory)),
            "proposals": rows.load(request.owner, memory.proposals.values_list("pk", flat=True)),
            "pairs": rows.load(request.owner, _outdated_pairs(memory)),
            **_versions(memory, request.GET.get("page")),
            **_sources(memory),
            **_replies(memory),
        }
    return render(request, "knowledge/memory/page.html", context)


def _outdated_pairs(memory: Memory) -> "QuerySet[Memory, UUID]":
    """The older of each undecided pair that it is part of."""
    older = Memory.objects.filter(
        Q(pk=memory.pk, outdated_by__isnull=False) | Q(outdated_by=memory)
    )
    return older.filter(state=State.ACTIVE).values_list("pk", flat=True)[:LATEST]


def _versions(memory: Memory, number: str | None) -> dict[str, Any]:
    shown = Paginator(range(memory.version, 0, -1), VERSIONS_A_PAGE).get_page(number)
    earlier = memory.revisions.filter(version__range=(shown[-1] - 1, shown[0]))
    kept: dict[int, Memory | Revision] = {revision.version: revision for revision in earlier}
    kept[memory.version] = memory
    versions = []
    for version in (kept[at] for at in shown if at in kept):
        before = kept.get(version.version - 1)
        versions.append(
            {
                "version": version,
                "at": memory.updated_at if version is memory else version.created_at,
                "pieces": differences((before or version).text, version.text),
                "same_text": before is not None and before.text == version.text,
                "restorable": (version.text, version.kind, version.topics)
                != (memory.text, memory.kind, memory.topics),
            }
        )
    return {"page": shown, "versions": versions}


def _sources(memory: Memory) -> dict[str, Any]:
    latest = list(memory.sources.order_by("-created_at")[:LATEST])
    said = _messages(memory).in_bulk([source.message_id for source in latest])
    return {"sources": [(source, said.get(source.message_id)) for source in latest]}


def _replies(memory: Memory) -> dict[str, Any]:
    given = memory.appearances.filter(included=True, trace__in=traces_of(memory.notebook))
    answers = Message.objects.filter(trace=OuterRef("trace"), in_history=True).order_by("-position")
    annotated = given.annotate(reply_id=Subquery(answers.values("pk")[:1]))
    latest = list(annotated.select_related("trace").order_by("-id")[:LATEST])
    replies = _messages(memory).in_bulk([entry.reply_id for entry in latest if entry.reply_id])
    return {
        "given_count": given.count(),
        "given": [(entry, replies.get(entry.reply_id)) for entry in latest],
    }


def _messages(memory: Memory) -> QuerySet[Message]:
    visible = Message.objects.filter(channel__in=channels_of(memory.notebook))
    return visible.select_related("channel")
