"""The Knowledge page: browsing and searching. Changes are in editing.py and buttons.py."""

from itertools import groupby
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django_htmx.http import replace_url

from buzzsite.pages.knowledge import rows
from buzzsite.pages.knowledge.filters import Filters
from buzzsite.pages.knowledge.searching import MOST_READ, find_matches
from buzzsite.pages.knowledge.usage import idle_chart
from buzzsite.pages.page import PageRequest, page
from memories.access import agents_of
from memories.actions.bulk import newly_archived
from memories.actions.cap import eviction_order
from memories.limits import check_name
from memories.models import State
from memories.sealing.search_words import open_words, seal_words

PAGE_SIZE = 50
NEXT_EVICTED = 3
TABS = {State.ACTIVE: "Active", State.PENDING: "To review", State.ARCHIVED: "Archive"}


@page
def knowledge(request: PageRequest) -> HttpResponse:
    """A search is posted, and the address that brings Back to it holds its words only sealed."""
    if request.method == "POST":
        asked, query = request.POST, request.POST.get("q", "").strip()
    else:
        asked, query = request.GET, open_words(request, request.GET.get("q", ""))
    filters = Filters(request.owner, asked)
    check_name(query, field="q", blank=True)
    if request.method == "POST":
        request.GET = QueryDict(filters.query())  # The pager builds its links from this.
    tallies = filters.memories().values_list("state", "app").annotate(count=Count("pk"))
    counts = {(state, app): count for state, app, count in tallies}
    doubted = filters.memories().filter(state=State.ACTIVE, outdated_by__isnull=False)
    doubted_count = doubted.count()
    context: dict[str, Any] = {
        "filters": filters,
        "q": query,
        "tabs": _tabs(filters, counts | {(State.PENDING, None): doubted_count}),
        "has_agents": agents_of(request.owner).exists(),
        "newly_archived": newly_archived(request.owner).count(),
        **(_searched(filters, query) if query else _browsed(filters, asked.get("page"), counts)),
        **_usage(filters),
    }
    if filters.tab == State.PENDING and doubted_count and not query:
        latest = doubted.order_by("-outdated_by__created_at").values_list("pk", flat=True)
        group = {"title": "Probably outdated", "count": doubted_count}
        context["groups"].append(group | {"rows": rows.load(request.owner, latest[:PAGE_SIZE])})
    if request.htmx and request.method == "POST":
        number = context["page"].number if "page" in context else 1
        response = render(request, "knowledge/refreshed.html", context)
        sealed = seal_words(request, query) if query else None
        return replace_url(response, filters.url(page=number if number > 1 else None, q=sealed))
    filters.fill_menus()
    return render(request, "knowledge/page.html", context)


def _tabs(filters: Filters, counts: dict[tuple[str, Any], int]) -> list[dict[str, Any]]:
    return [
        {
            "label": label,
            "state": (asked := "" if state == State.ACTIVE else state.value),
            "url": filters.url(state=asked),
            "count": sum(count for (of, _), count in counts.items() if of == state),
            "current": state == filters.tab,
        }
        for state, label in TABS.items()
    ]


def _browsed(
    filters: Filters, number: str | None, counts: dict[tuple[str, str], int]
) -> dict[str, Any]:
    listed = filters.memories().filter(state=filters.tab).order_by("app", "-created_at", "pk")
    shown = Paginator(listed.values_list("pk", flat=True), PAGE_SIZE).get_page(number)
    memories = rows.load(filters.owner, shown)
    groups = [
        {"title": app or "General", "count": counts.get((filters.tab, app)), "rows": list(group)}
        for app, group in groupby(memories, key=lambda memory: memory.app)
    ]
    return {"groups": groups, "page": shown}


def _searched(filters: Filters, query: str) -> dict[str, Any]:
    matches = find_matches(filters.memories(), query, state=filters.tab)
    best = rows.load(filters.owner, matches.ids[:PAGE_SIZE])
    title = "Matches" if matches.by_words else "Closest in meaning"
    return {
        "groups": [{"title": title, "count": len(matches.ids), "rows": best}] if best else [],
        "more_matches": len(matches.ids[PAGE_SIZE:]),
        "searched_only": MOST_READ[filters.tab] if matches.partial else None,
    }


def _usage(filters: Filters) -> dict[str, Any]:
    account = filters.account()
    oldest = eviction_order(account).values_list("pk", flat=True)[:NEXT_EVICTED] if account else []
    used, cap = (
        account.memories.filter(state=State.ACTIVE).count() if account else 0,
        filters.owner.cap,
    )
    return {
        "used": used,
        "cap": cap,
        "nearly_full": used >= cap * 0.9,
        "evicted_next": rows.load(filters.owner, oldest),
        "chart": idle_chart(filters.memories().filter(state=State.ACTIVE)),
        "stale_days": settings.STALE_DAYS,
    }
