"""Sends REST calls straight to their views, past the middleware that only pages need.

They carry a token and get JSON, so sessions, CSRF and the rest would only add to each search.
"""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

View = Callable[[HttpRequest], HttpResponseBase]

REST = "/api/v1/"


def skip_page_middleware(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(REST):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if hasattr(response, "render") else response

    return middleware
