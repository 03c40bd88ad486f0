"""How a page learns that a change to memories went through."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django_htmx.http import trigger_client_event

from buzzsite.pages.page import PageRequest


def done(request: PageRequest, message: str, *, evicted: int = 0, then: str) -> HttpResponse:
    """The message travels in a cookie, so it must hold no text of a user's."""
    if evicted:
        message += f" To make room, {counted(evicted)} went to the archive."
    messages.success(request, message)  # Django drops an empty one.
    if not request.htmx:
        return redirect(then)
    # Empty, which closes the form. Whatever listens for the event draws itself again.
    return trigger_client_event(HttpResponse(), "memories-changed", {"target": "body"})


def counted(count: int) -> str:
    return "1 memory" if count == 1 else f"{count:,} memories"
