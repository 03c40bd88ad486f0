"""Activity: what happened to an owner's data and who did it, and what is failing now."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Min, Q, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import render

from buzzsite.pages.knowledge import rows
from buzzsite.pages.page import PageRequest, page, paged
from memories.errors import Invalid
from memories.models import Memory, Owner, Reason, Revision, Verb, Via
from sessions_app.learning import queue
from sessions_app.llm.failures import EXPLANATIONS

PAGE_SIZE = 50

REVISIONS = (
    *(Verb.REVISED, Verb.CONFIRMED, Verb.RESTORED, Verb.APPROVED),
    *(Verb.OUTDATED, Verb.STILL_TRUE, Verb.WITHDREW),
)
ERASURES = (
    *(Verb.FORGOT, Verb.ERASED, Verb.ERASED_FOUND, Verb.TURNED_DOWN, Verb.REDACTED),
    *(Verb.ERASED_USER, Verb.RETIRED_AGENT, Verb.DELETED_OWNER),
)
TABS = {
    "": ("All", Q()),
    "learned": ("Learned", Q(verb__in=[Verb.LEARNED, Verb.SAVED, Verb.PROPOSED, Verb.IMPORTED])),
    "revised": ("Revised", Q(verb__in=REVISIONS)),
    "evicted": ("Evicted", Q(verb__in=[Verb.EVICTED, Verb.ARCHIVED])),
    "erased": ("Erased", Q(verb__in=ERASURES)),
    "failed": ("Failed", Q(verb__in=[Verb.FAILED, Verb.REJECTED])),
    "staff": ("By staff", Q(via=Via.ADMIN)),
}
CODES = {
    **EXPLANATIONS,
    **{reason.value: f"{reason.label}." for reason in Reason},
    "needed_again": "It was archived for its age, and a conversation needed it again.",
    "error": "An unexpected error. The server's log has its traceback.",
    "too_many_archived": "The archive was full.",
    "too_many_pending": "The review queue was full.",
}


@page
def activity(request: PageRequest) -> HttpResponse:
    owner, show = request.owner, request.GET.get("show", "")
    if show not in TABS:
        raise Invalid("The filter “show” has no such value.", field="show")
    entries = owner.activity.filter(TABS[show][1]).select_related("by", "agent").order_by("-id")
    shown = paged(request, entries, PAGE_SIZE)
    # The log holds ids alone, so a memory's text is here only while the memory exists.
    subjects = rows.load(owner, {entry.subject for entry in shown if entry.subject})
    prefetch_related_objects(subjects, "revisions")
    memories: dict[UUID | None, Memory] = {memory.pk: memory for memory in subjects}
    context = {
        "page": shown,
        "entries": [
            (entry, memory, memory and _version_at(memory, entry.at), _why(entry.code))
            for entry in shown
            for memory in [memories.get(entry.subject)]
        ],
        "tabs": [(name, label) for name, (label, _) in TABS.items()],
        "show": show,
        "failures": _failures(owner),
    }
    return render(request, "accounts/activity.html", context)


def _version_at(memory: Memory, moment: datetime) -> Memory | Revision:
    if memory.updated_at <= moment:
        return memory
    earlier = [revision for revision in memory.revisions.all() if revision.created_at <= moment]
    return earlier[-1] if earlier else memory


def _failures(owner: Owner) -> list[dict[str, Any]]:
    failing = queue.waiting().filter(notebook__agent__owner=owner).exclude(failure="")
    causes = failing.values("notebook__agent__name", "failure").annotate(
        count=Count("pk"), since=Min("received_at")
    )
    return [{**cause, "why": _why(cause["failure"])} for cause in causes.order_by("since")]


def _why(code: str) -> str:
    return CODES.get(code) or code.replace("_", " ").capitalize()
