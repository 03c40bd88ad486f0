"""Forget and Clear old. Each shows what it will erase before it does."""

from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from memories.actions.bulk import forget_all
from memories.actions.forget import old
from memories.actions.housekeeping import unused_since
from memories.errors import Invalid
from memories.limits import check_time
from memories.models import Source
from memories.views import rows
from memories.views.changing import selection
from memories.views.filters import Filters
from memories.views.knowledge import PAGE_SIZE
from memories.views.outcome import counted, done
from memories.views.page import PageRequest, page


class ClearOldForm(forms.Form):
    # The preview's own cut-off, so that nothing is erased that grew old while it was read.
    unused_since = forms.DateTimeField()


@page
def forget(request: PageRequest) -> HttpResponse:
    owner, back = request.owner, Filters(request.owner, request.GET).url()
    memories = selection(owner, request.POST if request.method == "POST" else request.GET)
    if "confirmed" in request.POST:
        count = forget_all(actor=request.actor, memories=memories, redact="redact" in request.POST)
        return done(request, f"Forgot {counted(count)}.", then=back)
    context = {
        "memories": rows.load(owner, memories.order_by("created_at").values_list("pk", flat=True)),
        "sources": Source.objects.filter(memory__in=memories)
        .values("message_id")
        .distinct()
        .count(),
        "back": back,
    }
    template = "knowledge/forget.html" if request.htmx else "knowledge/forget_page.html"
    return render(request, template, context)


@page
def clear_old(request: PageRequest) -> HttpResponse:
    filters = Filters(request.owner, request.GET)
    memories = old(filters.memories())
    if request.method == "POST":
        form = ClearOldForm(request.POST)
        if not form.is_valid():
            raise Invalid("Open the preview again, and confirm it there.", field="unused_since")
        check_time(cutoff := form.cleaned_data["unused_since"], field="unused_since")
        count = forget_all(actor=request.actor, memories=memories.filter(last_used_at__lte=cutoff))
        return done(request, f"Erased {counted(count)}.", then=filters.url())
    context = {"filters": filters, "cutoff": unused_since(), "stale_days": settings.STALE_DAYS}
    ids = old(filters.memories()).order_by("last_used_at", "pk").values_list("pk", flat=True)
    shown = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    context |= {"page": shown, "memories": rows.load(request.owner, shown)}
    return render(request, "knowledge/clear_old.html", context)
