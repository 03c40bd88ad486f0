"""System checks of the settings. An error stops start-up, and `buzzsite check` lists them all.

No message quotes a URL, since it may hold a password.
"""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any
from urllib.parse import SplitResult, urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register, run_checks
from django.http.request import split_domain_port

from buzzsite.celery import app

TAG = "settings"
PREFIX = "BUZZSITE_"
LEAST = {
    "DATABASE_POOL_SIZE": 1,
    "INDEX_CACHE_MB": 0,
    "LEARN_INTERVAL": 0,
    "MEMORY_CAP": 1,
    "MODEL_TIMEOUT": 0.1,
    "RATE_LIMIT": 0,
    "STALE_DAYS": 0,
    "TRACE_DAYS": 0,
}
NAMES = (
    *LEAST,
    *("ALLOWED_HOSTS", "BEHIND_TLS_PROXY", "BROKER_URL", "DATABASE_URL", "DATA_DIR", "DEBUG"),
    *("EMBEDDING_MODEL", "MASTER_KEY", "MASTER_KEY_FILE", "METRICS_TOKEN", "MODEL"),
    *("MODEL_API_KEY", "MODEL_BASE_URL", "PUBLIC_URL", "SECRET_KEY", "TIME_ZONE"),
    *("LEARN_WITH_MODEL", "RELAY_KEY", "RELAY_KEY_FILE"),
    *("TOKEN", "URL"),  # The clients' own.
)


def problems() -> list[CheckMessage]:
    return run_checks(tags=[TAG])


@register(TAG)
def check_settings(**kwargs: Any) -> list[CheckMessage]:
    return [*_numbers(), *_broker(), *_model_server(), *_public_url(), *_hosts(), *_spelling()]


def _numbers() -> Iterator[CheckMessage]:
    for name, least in LEAST.items():
        if not (value := getattr(settings, name)) >= least:
            hint = f"Set it to {least} or more, or unset it."
            yield Error(f"{PREFIX}{name} cannot be {value}.", hint, id="buzzsite.E001")


def _broker() -> Iterator[CheckMessage]:
    """A broker that is down is waited for, but one that is misspelt would never come."""
    if settings.BROKER_URL and not _has_transport():
        hint = "Write it like redis://localhost:6379/0."
        yield Error("BUZZSITE_BROKER_URL names no known broker.", hint, id="buzzsite.E002")


def _has_transport() -> bool:
    try:
        return "://" in settings.BROKER_URL and bool(app.connection_for_write().transport)
    except (ImportError, KeyError, ValueError):
        return False


def _model_server() -> Iterator[CheckMessage]:
    if not settings.MODEL_BASE_URL:
        return
    url = _web_address(settings.MODEL_BASE_URL)
    if url is None or url.path.rstrip("/").endswith(("/chat/completions", "/responses")):
        hint = "Write it like http://127.0.0.1:11434/v1, with no route after that."
        yield Error("BUZZSITE_MODEL_BASE_URL is not a base URL.", hint, id="buzzsite.E003")


def _public_url() -> Iterator[CheckMessage]:
    if not settings.PUBLIC_URL:
        return
    url = _web_address(settings.PUBLIC_URL)
    if url is None or url.path or url.query or url.fragment or url.username:
        hint = "Write it like https://memory.example.com:8443, with no path."
        yield Error("BUZZSITE_PUBLIC_URL is not a site's address.", hint, id="buzzsite.E004")
    elif url.scheme == "https" and not settings.BEHIND_TLS_PROXY:
        text = "BUZZSITE_PUBLIC_URL uses HTTPS, but cookies are not marked as secure."
        yield Warning(text, "Set BUZZSITE_BEHIND_TLS_PROXY=true.", id="buzzsite.W001")


def _hosts() -> Iterator[CheckMessage]:
    for host in settings.ALLOWED_HOSTS:
        name, port = split_domain_port(host)
        if host not in ("*", "") and (port or not name):
            yield Warning(
                "An entry of BUZZSITE_ALLOWED_HOSTS can match no request.",
                "Give names with no scheme or port, such as memory.example.com, or .example.com "
                "for all of its subdomains. A port belongs in BUZZSITE_PUBLIC_URL.",
                id="buzzsite.W002",
            )
            return


def _spelling() -> Iterator[CheckMessage]:
    """Near misses only: Kubernetes sets BUZZSITE_PORT and more for a service of that name."""
    given = {name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)}
    for name in sorted(given.difference(NAMES)):
        for meant in get_close_matches(name, NAMES, n=1, cutoff=0.75):
            text = f"{PREFIX}{name} is not a setting, and is ignored."
            yield Warning(text, f"Did you mean {PREFIX}{meant}?", id="buzzsite.W003")


def _web_address(text: str) -> SplitResult | None:
    try:
        url = urlsplit(text)
        return url if url.scheme in ("http", "https") and url.hostname and url.port != 0 else None
    except ValueError:
        return None
