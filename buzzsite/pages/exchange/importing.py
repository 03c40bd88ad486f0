"""The import page, which also offers an export.

A preview keeps nothing on the server. The form stays in the browser, file and all, and Import
sends it again, so no plaintext waits in a session, a cookie or a temporary file.
"""

import re
from typing import Any, cast

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from buzzsite.pages.exchange import ticks
from buzzsite.pages.knowledge.filters import Filters
from buzzsite.pages.page import ExactText, PageRequest, page
from buzzsite.transfers import uploaded
from memories.access import agents_of, find_agent
from memories.actions.importing.memories import Choices, OverCap, may_raise_cap
from memories.errors import Invalid, Refusal
from memories.exchange.importers import read_bytes, read_files
from memories.exchange.records import Bundle, Entry, Hints
from memories.exchange.report import Report
from memories.limits import IMPORT_BYTES
from memories.models import Owner
from sessions_app.actions.importing.bundle import import_bundle

SKIPPED_SHOWN = 200
# A refusal names the command's option, as in "(--encoding)".
OPTION = re.compile(r"\(--[a-z][^()]*\)")


class ImportForm(forms.Form):
    agent = forms.ChoiceField(label="Into the memory of")
    text = ExactText(label="Or paste a list, a table or JSON", required=False, rows=6)
    learn = forms.BooleanField(
        label="Learn from my messages in imported chats, into the review queue", required=False
    )
    user_id = forms.CharField(
        label="End user", required=False, help_text="Leave empty for your own notebook."
    )
    one_notebook = forms.BooleanField(
        label="Put everything in this one notebook, whichever users the source names",
        required=False,
    )
    date_order = forms.ChoiceField(
        label="03/04/2025 means",
        required=False,
        choices=[("", "Tell from other dates"), ("dmy", "3 April"), ("mdy", "March 4")],
    )
    format = forms.ChoiceField(
        required=False,
        choices=[("", "Detect"), ("list", "A memory a line"), ("csv", "CSV"), ("json", "JSON")],
    )
    encoding = forms.CharField(
        required=False, max_length=40, help_text="If it is not detected, such as cp1251."
    )

    def __init__(self, *args: Any, owner: Owner, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [(agent.name, agent.name) for agent in agents_of(owner)]
        cast(forms.ChoiceField, self.fields["agent"]).choices = names


@page
@require_http_methods(["GET", "POST"])
def import_page(request: PageRequest) -> HttpResponse:
    posted = request.method == "POST"
    filters = Filters(request.owner, request.GET)
    filters.fill_menus()
    initial = {"agent": filters.chosen.get("agent"), "user_id": filters.user_id_or_blank}
    form = ImportForm(request.POST if posted else None, owner=request.owner, initial=initial)
    context: dict[str, Any] = {
        "form": form,
        "filters": filters,
        "may_raise_cap": may_raise_cap(request.actor),
        "most_bytes": IMPORT_BYTES,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    if posted and form.is_valid():
        try:
            context |= _import(request, form.cleaned_data)
        except Refusal as refusal:
            context["problem"] = OPTION.sub("under Options", refusal.message)
    elif posted:
        name, errors = next(iter(form.errors.items()))
        context["problem"] = f"{form[name].label}: {errors[0]}"
    if posted and request.htmx:
        return render(request, "exchange/outcome.html", context)
    # A page that is drawn anew has lost its file, and the browser lets nobody put it back.
    return render(request, "exchange/import.html", context | {"file_lost": bool(request.FILES)})


def _import(request: PageRequest, asked: dict[str, Any]) -> dict[str, Any]:
    step = request.POST.get("step")
    choices = Choices(
        user_id=asked["user_id"],
        one_notebook=asked["one_notebook"],
        learn=asked["learn"],
        raise_cap=step == "raise-cap",
        dry_run=step not in ("import", "raise-cap"),
    )
    agent = find_agent(request.owner, asked["agent"])
    bundle = _read(request, asked)
    left_out = ticks.take_out_unticked(bundle, request.POST)
    try:
        report = import_bundle(actor=request.actor, agent=agent, bundle=bundle, choices=choices)
    except OverCap as refusal:
        return _shown(refusal.report, left_out) | {"over_cap": refusal.excess}
    to_learn = choices.learn and bool(bundle.conversations)
    return _shown(report, left_out) | {"to_learn": to_learn}


def _read(request: PageRequest, asked: dict[str, Any]) -> Bundle:
    files, pasted = uploaded(request.FILES.getlist("file")), asked["text"]
    if bool(files) == bool(pasted.strip()):
        raise Invalid("Choose a file or paste some text" + (", not both." if files else "."))
    if files:
        return read_files(files, Hints(asked["format"], asked["encoding"], asked["date_order"]))
    return read_bytes(pasted.encode(), hints=Hints(asked["format"], "", asked["date_order"]))


def _shown(report: Report, left_out: list[Entry]) -> dict[str, Any]:
    facts = report.as_json()
    memories = facts["added"] + facts["revised"] + facts["restored"]
    return {
        "report": report,
        "facts": facts,
        "skipped": facts["skipped"][:SKIPPED_SHOWN],
        "rows": ticks.rows(report, left_out),
        "left_out": len(left_out),
        "memories": memories,
        "changes": memories + report.cores + report.messages + report.canvases + report.files,
        "for_end_users": report.dry_run and any(report.notebooks),
    }
