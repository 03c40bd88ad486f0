"""Limits the requests a minute of each token, across all web processes.

The count lives on the token's row. A process claims a hundredth of the limit at a time, so that
most requests cost no write. While SQLite is busy it takes them on credit, and counts them later.
"""

import logging
import math
import threading
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from memories.actions.writes.transactions import write_if_free
from memories.errors import RateLimited
from memories.models import Token

logger = logging.getLogger(__name__)

MINUTE = timedelta(minutes=1)


@dataclass
class Grant:
    left: float
    until: datetime
    owed: int = 0


_grants: dict[UUID, Grant] = {}
_lock = threading.Lock()


def count_request(token: Token) -> None:
    now = timezone.now()
    with _lock:
        grant = _grants.get(token.pk)
        if grant and grant.left >= 1 and now < grant.until:
            grant.left -= 1
            return
        owed = 0
        if grant and now < grant.until:
            owed, grant.owed = grant.owed, 0
    try:
        _refuse_if_spent(token, now, owed)
        claimed = _claim_without_waiting(token, now, owed)
    except RateLimited:
        _add(token.pk, Grant(0, _minute_of(token, now)[0] + MINUTE, owed), now)
        raise
    except OperationalError:
        # With a full disk, reading should go on.
        logger.exception("A token's requests could not be counted.")
        return
    _add(token.pk, replace(claimed, left=claimed.left - 1), now)


def _add(pk: UUID, more: Grant, now: datetime) -> None:
    with _lock:
        for expired in [pk for pk, grant in _grants.items() if grant.until <= now]:
            del _grants[expired]
        grant = _grants.setdefault(pk, Grant(0, more.until))
        grant.left += more.left
        grant.owed += more.owed


def _claim_without_waiting(token: Token, now: datetime, owed: int) -> Grant:
    if connection.vendor != "sqlite":  # There, only other claims hold the token's row.
        return _claim(token.pk, now, owed)
    claimed: list[Grant] = []
    if write_if_free(lambda: claimed.append(_claim(token.pk, now, owed))):
        return claimed[0]
    until = _minute_of(token, now)[0] + MINUTE
    return Grant(1, until, owed + 1)


@transaction.atomic
def _claim(pk: UUID, now: datetime, owed: int) -> Grant:
    token = Token.objects.select_for_update(no_key=True).get(pk=pk)
    _refuse_if_spent(token, now, owed)
    token.last_used_at, granted = _minute_of(token, now)
    limit = settings.RATE_LIMIT
    share = min(max(1, limit // 100), limit - granted - owed) if limit else 0
    token.requests_granted = granted + owed + share
    token.save(update_fields=["last_used_at", "requests_granted"])
    return Grant(share or math.inf, token.last_used_at + MINUTE)


def _minute_of(token: Token, now: datetime) -> tuple[datetime, int]:
    """When its current minute began, and how many requests were granted in it."""
    if token.last_used_at is None or token.last_used_at + MINUTE <= now:
        return now, 0
    return token.last_used_at, token.requests_granted


def _refuse_if_spent(token: Token, now: datetime, owed: int) -> None:
    began, granted = _minute_of(token, now)
    if (limit := settings.RATE_LIMIT) and granted + owed >= limit:
        message = f"A token is limited to {limit} requests a minute."
        raise RateLimited(message, retry_after=math.ceil((began + MINUTE - now).total_seconds()))
