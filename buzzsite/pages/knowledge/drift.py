"""Drift: the memories that shape the most replies although no person asked for them."""

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render

from buzzsite.pages.knowledge import rows
from buzzsite.pages.page import PageRequest, page, paged
from memories.access import memories_of
from memories.models import State
from sessions_app.models import TracedMemory

PAGE_SIZE = 25


@page
def drift(request: PageRequest) -> HttpResponse:
    unasked = memories_of(request.owner).filter(state=State.ACTIVE, confirmed=False)
    # An application may fetch contexts and never store its replies, so prompts are counted too.
    reach = (
        TracedMemory.objects.filter(memory__in=unasked, included=True)
        .values("memory")
        .annotate(
            replies=Count("trace", distinct=True, filter=Q(trace__replies__isnull=False)),
            prompts=Count("trace", distinct=True),
        )
        .order_by("-replies", "-prompts", "memory")
    )
    shown = paged(request, reach, PAGE_SIZE)
    counts = {row["memory"]: row for row in shown}
    context = {
        "page": shown,
        "drifting": [(memory, counts[memory.pk]) for memory in rows.load(request.owner, counts)],
        "trace_days": settings.TRACE_DAYS,
    }
    return render(request, "knowledge/drift.html", context)
