"""Forget and Clear old. Each shows what it will erase before it does."""

from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from buzzsite.pages.knowledge import rows
from buzzsite.pages.knowledge.browsing import PAGE_SIZE
from buzzsite.pages.knowledge.buttons import selection, ticked_ids
from buzzsite.pages.knowledge.filters import Filters
from buzzsite.pages.outcome import counted, done
from buzzsite.pages.page import PageRequest, page, paged
from memories.actions.bulk import forget_all
from memories.actions.erase import in_batches
from memories.actions.forget import old, wordings
from memories.errors import Invalid, NotFound
from memories.models import Notebook, Source, Verb
from memories.recall.remains import Remains, warning


class ClearOldForm(forms.Form):
    # The preview's own ids, so that nothing goes that arrived or grew old while it was read.
    previewed = forms.RegexField(r"^(?:[0-9a-f]{32})++$")

    def clean_previewed(self) -> set[UUID]:
        joined = self.cleaned_data["previewed"]
        return {UUID(joined[start : start + 32]) for start in range(0, len(joined), 32)}


@page
def forget(request: PageRequest) -> HttpResponse:
    owner, back = request.owner, Filters(request.owner, request.GET).url()
    asked = request.POST if request.method == "POST" else request.GET
    try:
        memories = selection(owner, asked)
    except NotFound:
        # Back, or a double click.
        forgotten = owner.activity.filter(verb=Verb.FORGOT, subject__in=(ids := ticked_ids(asked)))
        if ids - set(forgotten.values_list("subject", flat=True)):
            raise
        return done(
            request, "" if messages.get_messages(request) else "Already forgotten.", then=back
        )
    if request.method == "POST" and "confirmed" not in asked:
        # So that the browser never has to send it again on the way back.
        query = request.GET.copy()
        query.setlist("id", asked.getlist("id"))
        return redirect(f"{request.path}?{query.urlencode()}")
    if "confirmed" in request.POST:
        notebooks = Notebook.objects.filter(pk__in=memories.values("notebook"))
        texts = {notebook: wordings(memories.filter(notebook=notebook)) for notebook in notebooks}
        count = forget_all(actor=request.actor, memories=memories, redact="redact" in request.POST)
        kinds = {kind for each, said in texts.items() for kind in Remains(each).kinds(said)}
        return done(
            request, f"Forgot {counted(count)}. {warning(sorted(kinds))}".strip(), then=back
        )
    context = {
        "memories": rows.load(owner, memories.order_by("created_at").values_list("pk", flat=True)),
        "sources": Source.objects.filter(memory__in=memories)
        .values("message_id")
        .distinct()
        .count(),
        "back": back,
        "cancel": reverse("memory", args=[memories[0].pk]) if "from_its_page" in asked else back,
    }
    template = "knowledge/forget.html" if request.htmx else "knowledge/forget_page.html"
    return render(request, template, context)


@page
def clear_old(request: PageRequest) -> HttpResponse:
    filters = Filters(request.owner, request.GET)
    memories = old(filters.memories())
    ids = list(memories.order_by("last_used_at", "pk").values_list("pk", flat=True))
    if request.method == "POST":
        form = ClearOldForm(request.POST)
        if not form.is_valid():
            raise Invalid("Open the preview again, and confirm it there.", field="previewed")
        agreed = [pk for pk in ids if pk in form.cleaned_data["previewed"]]
        count = sum(
            forget_all(actor=request.actor, memories=memories.filter(pk__in=batch))
            for batch in in_batches(agreed)
        )
        said = f"Erased {counted(count)}."
        if kept := len(ids) - len(agreed):
            said += f" Kept {counted(kept)} that the preview did not show."
        return done(request, said, then=filters.url())
    shown = paged(request, ids, PAGE_SIZE)
    context = {
        "filters": filters,
        "previewed": "".join(pk.hex for pk in ids),
        "stale_days": settings.STALE_DAYS,
        "page": shown,
        "memories": rows.load(request.owner, shown),
    }
    return render(request, "knowledge/clear_old.html", context)
