"""The download of an export, which keeps to the filters that Knowledge had."""

from django.http import HttpResponse
from django.views.decorators.http import require_GET

from buzzsite.pages.knowledge.filters import MINE, Filters
from buzzsite.pages.page import PageRequest, page
from buzzsite.transfers import download
from memories.access import find_agent
from memories.actions.exporting import Selection


@page
@require_GET
def export(request: PageRequest) -> HttpResponse:
    filters = Filters(request.owner, request.GET)
    among = filters.memories() if filters.within_notebooks() else None
    if among is not None and "state" in filters.chosen:
        among = among.filter(state=filters.tab)
    own_only = filters.chosen.get("user_id") == MINE
    return download(
        request.actor,
        find_agent(request.owner, request.GET.get("agent", "")),
        Selection(filters.user_id_or_blank, own_only, among),
        format=request.GET.get("format") or "json",
    )
