"""Hands work to the worker. Tasks go by name, since they import the actions that queue them."""

import logging
from uuid import UUID

from celery import current_app
from django.db import transaction

logger = logging.getLogger(__name__)


def queue_on_commit(task: str, *ids: UUID) -> None:
    """The work is in the database already, so if the broker is down the next sweep finds it."""

    def publish() -> None:
        try:
            current_app.send_task(task, tuple(map(str, ids)), retry=False, ignore_result=True)
        except Exception:
            logger.warning("The broker is away, so %s waits for the next sweep.", task)

    transaction.on_commit(publish)
