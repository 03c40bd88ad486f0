"""Limits the requests a minute of each token, across all web processes.

The count lives on the token's row. A process claims a hundredth of the limit at a time, so that
most requests cost no write.
"""

import logging
import math
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import OperationalError, transaction
from django.utils import timezone

from memories.errors import RateLimited
from memories.models import Token

logger = logging.getLogger(__name__)

MINUTE = timedelta(minutes=1)


@dataclass
class Grant:
    left: float
    until: datetime


_grants: dict[UUID, Grant] = {}
_lock = threading.Lock()


def count_request(token: Token) -> None:
    now = timezone.now()
    with _lock:
        grant = _grants.get(token.pk)
        if grant and grant.left >= 1 and now < grant.until:
            grant.left -= 1
            return
    _refuse_if_spent(token, now)
    try:
        claimed = _claim(token.pk, now)
    except OperationalError:
        # With a full disk, reading should go on.
        logger.exception("A token's requests could not be counted.")
        return
    with _lock:
        for pk in [pk for pk, grant in _grants.items() if grant.until <= now]:
            del _grants[pk]
        grant = _grants.setdefault(token.pk, Grant(0, claimed.until))
        grant.left += claimed.left - 1


@transaction.atomic
def _claim(pk: UUID, now: datetime) -> Grant:
    token = Token.objects.select_for_update(no_key=True).get(pk=pk)
    _refuse_if_spent(token, now)
    if token.last_used_at is None or token.last_used_at + MINUTE <= now:
        token.last_used_at, token.requests_granted = now, 0
    limit = settings.RATE_LIMIT
    share = min(max(1, limit // 100), limit - token.requests_granted) if limit else 0
    token.requests_granted += share
    token.save(update_fields=["last_used_at", "requests_granted"])
    return Grant(share or math.inf, token.last_used_at + MINUTE)


def _refuse_if_spent(token: Token, now: datetime) -> None:
    limit = settings.RATE_LIMIT
    if limit and token.last_used_at and token.requests_granted >= limit:
        wait = math.ceil((token.last_used_at + MINUTE - now).total_seconds())
        if wait > 0:
            message = f"A token is limited to {limit} requests a minute."
            raise RateLimited(message, retry_after=wait)
