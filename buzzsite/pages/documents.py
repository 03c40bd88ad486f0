"""The editor of a text with versions, for core and for a canvas."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from buzzsite.pages.forms import DocumentForm, RestoreForm
from buzzsite.pages.page import PageRequest, refusals_on
from memories.errors import Invalid, NotFound


def edit_document(
    request: PageRequest,
    template: str,
    context: dict[str, Any],
    *,
    versions: QuerySet[Any],
    write: Callable[..., object],
) -> HttpResponse:
    """`write` takes `text`, `version` and `allow_empty`."""
    if request.method == "POST" and "restore" in request.POST:
        _restore(request, versions, write)
        return _saved(request, "Restored, as a new version.")
    form = DocumentForm(request.posted)
    if form.is_valid():
        with refusals_on(form):
            write(**form.cleaned_data)
            return _saved(request, "Saved.")
    current = versions.first()
    form.initial = {"text": current.text, "version": current.version} if current else {"version": 0}
    form.catch_up(form.initial["version"])
    listed = list(versions.defer("sealed_text"))
    earlier = next((v for v in listed[1:] if str(v.version) == request.GET.get("version")), None)
    shown = {"form": form, "current": current, "versions": listed, "earlier": earlier}
    return render(request, template, context | shown)


def _restore(request: PageRequest, versions: QuerySet[Any], write: Callable[..., object]) -> None:
    form = RestoreForm(request.POST)
    if not form.is_valid():
        raise Invalid("A version is a whole number.")
    earlier = versions.filter(version=form.cleaned_data["restore"]).first()
    if earlier is None:
        raise NotFound("version")
    write(text=earlier.text, version=form.cleaned_data["version"], allow_empty=True)


def _saved(request: PageRequest, note: str) -> HttpResponse:
    messages.success(request, note)
    query = request.GET.copy()
    query.pop("version", None)
    return redirect(f"{request.path}?{query.urlencode()}".rstrip("?"))
