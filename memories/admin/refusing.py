"""Refusals for what Django's admin would answer with a server error."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import ValidationError
from django.db import DataError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern

from memories.errors import Invalid, Refusal, Unavailable
from memories.limits import check_characters


class RefusingAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        urls = super().get_urls()
        for url in urls:
            url.callback = _showing_refusals(url.callback)
        return urls

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Django hands filters and ticked ids to the database unchecked."""
        for name, values in request.GET.lists():
            check_characters("".join(values), field=name)
        try:
            for pk in request.POST.getlist(ACTION_CHECKBOX_NAME):
                self.opts.pk.to_python(pk)
        except ValidationError:
            raise Invalid("One of the selected rows has no such id.") from None
        try:
            return super().changelist_view(request, *args, **kwargs)
        except (DataError, OverflowError):
            raise Invalid("A number or a date in the request is out of range.") from None


def _showing_refusals(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return view(request, *args, **kwargs)
        except (OperationalError, Refusal) as error:
            refusal = error if isinstance(error, Refusal) else Unavailable.because_of(error)
            context = {"title": "That did not work", "message": refusal.message}
            return render(request, "admin/refusal.html", context, status=refusal.status)

    return guarded
