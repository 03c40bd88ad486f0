"""Tells from a request's headers alone whether anybody known sent it."""

from importlib import import_module

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from buzzsite.callers.authentication import bearer_secret
from memories.actions.tokens import find_token


def is_known(request: HttpRequest) -> bool:
    """By a token or a sign-in. What they may do is still for the route to decide."""
    secret = bearer_secret(request.headers.get("Authorization", ""))
    if secret and find_token(secret):
        return True
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return get_user(request).is_authenticated
