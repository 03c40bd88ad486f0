"""Find everywhere: search, tick, see what would go, and erase.

Each step is posted, and an address holds the words only sealed.
"""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import replace_url

from buzzsite.pages.find.wording import show
from buzzsite.pages.knowledge import rows
from buzzsite.pages.page import PageRequest, page
from memories.errors import Conflict, Invalid
from memories.models import Memory, Owner, Source
from memories.sealing.search_words import open_words, seal_words
from memories.text.literal import Words
from sessions_app.actions.erasing_found import erase_found, ticked
from sessions_app.recall.everywhere import Hit, Place, find_everywhere


@page
def find(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        return _results(request, open_words(request, request.GET.get("q", "")))
    if not (query := request.POST.get("q", "").strip()):
        return _results(request, query)
    owner, words = request.owner, Words.of(query)
    step, tokens = request.POST.get("step"), set(request.POST.getlist("hit"))
    try:
        if step == "preview":
            hits = ticked(owner, words, tokens)
            context = {"going": [show(hit, words) for hit in hits], "staying": _taught(owner, hits)}
            return render(request, "find/page.html", context | {"q": query})
        if step == "erase":
            count = erase_found(actor=request.actor, owner=owner, words=words, tokens=tokens)
            messages.success(request, f"Erased it in {count} place{'s' * (count != 1)}.")
    except (Conflict, Invalid) as refusal:
        return _results(request, query, problem=refusal.message, ticked=tokens)
    address = f"{request.path}?q={seal_words(request, query)}"
    if step == "erase" and not request.htmx:
        return redirect(address)
    return replace_url(_results(request, query, ticked=tokens), address)


def _results(request: PageRequest, query: str, **context: Any) -> HttpResponse:
    if query:
        words = Words.of(query)
        found = find_everywhere(request.owner, words)
        context |= {
            "groups": [(group, [show(hit, words) for hit in group.hits]) for group in found.groups],
            "total": sum(group.count for group in found.groups),
            "unreadable": found.unreadable,
        }
    return render(request, "find/page.html", context | {"q": query})


def _taught(owner: Owner, hits: list[Hit]) -> list[Memory]:
    """What was learned from the messages that would go, and would itself stay."""
    said = [hit.row.pk for hit in hits if hit.place == Place.MESSAGE]
    going = {hit.row.pk for hit in hits}
    taught = Source.objects.filter(message_id__in=said).values_list("memory", flat=True)
    return rows.load(owner, dict.fromkeys(pk for pk in taught if pk not in going))
