"""Lets an address carry what somebody searched for, so that Back and paging work.

Addresses reach logs and histories. So the words are sealed, under a key made from the CSRF secret,
which only that browser holds and which changes at each sign-in.
"""

from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from memories.errors import Unreadable
from memories.sealing.cipher import DataKey

PREFIX = "sealed."
# Padding hides their length.
BLOCK = 32


def seal_words(request: HttpRequest, words: str) -> str:
    plain = words.encode()
    padded = plain + b"\0" * (-len(plain) % BLOCK)
    return PREFIX + urlsafe_base64_encode(_key(request).seal(padded, place="address"))


def open_words(request: HttpRequest, sealed: str) -> str:
    """Empty if another browser, or an earlier sign-in, sealed them."""
    try:
        raw = urlsafe_base64_decode(sealed.removeprefix(PREFIX))
        return _key(request).open(raw, place="address").rstrip(b"\0").decode()
    except (Unreadable, ValueError):
        return ""


def _key(request: HttpRequest) -> DataKey:
    get_token(request)  # Which makes the secret, if the browser has none yet.
    return DataKey(salted_hmac(__name__, request.META["CSRF_COOKIE"], algorithm="sha512").digest())
