"""The download of an export, which keeps to the filters that Knowledge had."""

from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET

from memories.access import Actor, find_agent
from memories.actions.exporting import Selection
from memories.errors import Invalid
from memories.exchange import destinations
from memories.models import Agent
from memories.views.filters import MINE, Filters
from memories.views.page import PageRequest, page
from sessions_app.actions.exporting import export_bundle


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


def download(actor: Actor, agent: Agent, selection: Selection, *, format: str) -> HttpResponse:
    if format not in destinations.FORMATS:
        known = ", ".join(destinations.FORMATS)
        raise Invalid(f"The format must be one of: {known}.", field="format")
    bundle = export_bundle(actor=actor, agent=agent, format=format, selection=selection)
    _, suffix, media_type = destinations.FORMATS[format]
    whose = selection.user_id[:60] or ("with end users" if any(bundle.people()) else "")
    name = slugify(f"{agent.name} {whose} {timezone.localdate()}") + suffix
    return HttpResponse(
        destinations.render(bundle, format),
        content_type=f"{media_type}; charset=utf-8",
        headers={
            "Content-Disposition": content_disposition_header(True, name),
            "Cache-Control": "no-store",
            "Buzzsite-Notice": " ".join([destinations.PLAINTEXT, *bundle.notes]),
        },
    )
