"""The Celery application. Any `CELERY_*` Django setting overrides the defaults here."""

import os
import sys
from typing import Any

from celery import Celery
from django.conf import settings

# Celery installs its Django support only if this is set when the application is made.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "buzzsite.settings")

# A request publishes after its write has committed, and must not wait for a broker that is down.
FAIL_FAST = {"max_retries": 0, "socket_connect_timeout": 0.3, "socket_timeout": 0.3}


def broker_options() -> dict[str, Any]:
    if settings.BROKER_URL:
        return {"broker_url": settings.BROKER_URL, "broker_transport_options": FAIL_FAST}
    return {
        "broker_url": "localhost",  # Unused, but Celery warns without one.
        "broker_transport": "buzzsite.broker:Transport",
        "broker_transport_options": {"folder": settings.DATA_DIR / "broker", "max_retries": 0},
    }


def defaults() -> dict[str, Any]:
    return {
        **broker_options(),
        "broker_connection_max_retries": None,  # Worker and beat outwait any outage.
        "broker_connection_retry_on_startup": True,
        "broker_pool_limit": 64,  # More than the web's threads, so none queues for a connection.
        "task_publish_retry": False,
        "task_ignore_result": True,
        "worker_pool": "threads",  # Threads share one embedder; processes would each load it.
        "worker_concurrency": 6,  # Four may wait for a model; see sessions_app/lanes.py.
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
        "beat_schedule_filename": str(settings.DATA_DIR / "beat-schedule"),
        "beat_sync_every": 1,  # The schedule then survives a kill.
    }


_import_path = sys.path.copy()
app = Celery("buzzsite")
# Celery has just put the current folder first, where a user's `mcp.py` would shadow the library.
sys.path[:] = _import_path

app.add_defaults(defaults)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
