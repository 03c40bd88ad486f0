"""What every signed-in page shares: its actor, its headers, and how a refusal is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Page, Paginator
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from memories.access import Actor
from memories.errors import NotFound, Refusal, Unavailable
from memories.limits import check_characters
from memories.models import Owner, Via

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """What a view under `@page` is given."""

    owner: Owner
    actor: Actor
    htmx: HtmxDetails
    # For a form, which is then bound only if it was sent.
    posted: QueryDict | None


def page(view: View) -> View:
    """Require sign-in, fill in the `PageRequest`, forbid caching, and show any refusal."""

    @never_cache
    @wraps(view)
    def guarded(request: PageRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not isinstance(request.user, Owner):
            return _to_sign_in(request)
        request.owner, request.actor = request.user, Actor(Via.PAGE, request.user)
        request.posted = request.POST if request.method == "POST" else None
        try:
            for name, values in request.GET.lists():
                check_characters("".join(values), field=name)
            return view(request, *args, **kwargs)
        except OperationalError as error:
            return _refused(request, Unavailable.because_of(error))
        except Refusal as refusal:
            return _refused(request, refusal)

    return guarded


def paged(request: PageRequest, rows: Any, size: int) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Make an action's refusal an error of the valid form, which then keeps what was typed.

    if form.is_valid():
        with refusals_on(form):
            act(**form.cleaned_data)
            return redirect(...)
    return render(...)
    """
    try:
        yield
    except OperationalError as error:
        form.add_error(None, Unavailable.because_of(error).message)
    except Refusal as refusal:
        field = form.fields.get(refusal.field or "")
        visible = field is not None and not field.widget.is_hidden
        if isinstance(refusal, NotFound) and not visible:
            raise
        form.add_error(refusal.field if visible else None, refusal.message)


class ExactText(forms.CharField):
    """Text as it was typed. A browser sends each line break as CRLF, and only that is undone."""

    def __init__(self, *, rows: int = 3, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": rows}))
        super().__init__(strip=False, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def _to_sign_in(request: PageRequest) -> HttpResponse:
    if request.htmx:
        return HttpResponseClientRedirect(redirect_to_login("/").url)
    # What was posted cannot be sent again, and its address may answer nothing else.
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


def _refused(request: PageRequest, refusal: Refusal) -> HttpResponse:
    if request.htmx:
        # The page stays as it is, and buzzsite.js shows this as a toast.
        plain = "text/plain; charset=utf-8"
        return HttpResponse(refusal.message, content_type=plain, status=refusal.status)
    heading = "Not found" if isinstance(refusal, NotFound) else "That did not work"
    context = {"heading": heading, "message": refusal.message}
    return render(request, "refusal.html", context, status=refusal.status)
