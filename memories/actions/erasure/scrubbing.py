"""Takes destroyed keys out of SQLite's files, where the write-ahead log keeps deleted rows."""

import logging

from django.db import OperationalError, connection
from django.utils import timezone

from memories.actions.writes.transactions import no_busy_timeout
from memories.models import Activity, Heartbeat, Verb

logger = logging.getLogger(__name__)

DESTROYS_KEYS = (Verb.RETIRED_AGENT, Verb.ERASED_USER, Verb.DELETED_CHANNEL, Verb.DELETED_OWNER)
# The first is when the last scrub began, and the second when one was last asked for.
DONE, WANTED = "scrub", "scrub_wanted"


def want_scrub() -> None:
    """For a change to keys that no owner's activity records."""
    Heartbeat.beat(WANTED)


def is_scrub_due() -> bool:
    if connection.vendor != "sqlite":
        return False
    destroyed = Activity.objects.filter(verb__in=DESTROYS_KEYS)
    wanted = Heartbeat.objects.filter(name=WANTED)
    if done := Heartbeat.objects.filter(name=DONE).first():
        destroyed, wanted = destroyed.filter(at__gte=done.at), wanted.filter(at__gte=done.at)
    return wanted.exists() or destroyed.exists()


def scrub() -> bool:
    """Return whether it did. Writers wait meanwhile, so it runs only when it is due."""
    if connection.in_atomic_block:  # VACUUM cannot run in a transaction.
        return False
    if not is_scrub_due():
        _empty_log()
        return False
    began = timezone.now()
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            blocked = cursor.fetchone()[0]
    except OperationalError as error:
        logger.warning("The database could not be scrubbed, and will be next time: %s", error)
        return False
    if blocked:
        logger.warning("A long read held up the scrub of the database. It will be tried again.")
        return False
    Heartbeat.objects.update_or_create(name=DONE, defaults={"at": began})
    return True


def _empty_log() -> None:
    """It keeps forgotten rows too, whose keys live on. If it is busy, the next time will do."""
    if connection.vendor == "sqlite":
        with no_busy_timeout(), connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
