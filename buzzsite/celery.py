"""The Celery application. Any `CELERY_*` Django setting overrides the defaults here."""

import os
import sys
from typing import Any
from urllib.parse import parse_qsl, urlencode

from celery import Celery
from django.conf import settings

# Celery installs its Django support only if this is set when the application is made.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "buzzsite.settings")

# Celery lets these outrank its settings, and one that is in the shell is another application's.
for stray in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND", "LOADER"):
    os.environ.pop(f"CELERY_{stray}", None)

# A request publishes after its write has committed, and must not wait for a broker that is down.
FAIL_FAST = {"max_retries": 0, "socket_connect_timeout": 0.3, "socket_timeout": 0.3}


def verified(url: str) -> str:
    """Kombu accepts any certificate unless the URL says otherwise. This turns that round."""
    if not url.lower().startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required", **dict(parse_qsl(query))}
    # Kombu takes a word that it does not know for "none".
    wanted = options["ssl_cert_reqs"].lower().removeprefix("cert_")
    options["ssl_cert_reqs"] = "none" if wanted == "none" else "required"
    options.setdefault("ssl_check_hostname", "false" if wanted == "none" else "true")
    return f"{address}?{urlencode(options)}"


def broker_options() -> dict[str, Any]:
    if settings.BROKER_URL:
        urls = ";".join(map(verified, settings.BROKER_URL.split(";")))
        return {"broker_url": urls, "broker_transport_options": FAIL_FAST}
    return {
        "broker_url": "localhost",  # Unused, but Celery warns without one.
        "broker_transport": "buzzsite.serving.broker:Transport",
        "broker_transport_options": {"folder": settings.DATA_DIR / "broker", "max_retries": 0},
    }


def defaults() -> dict[str, Any]:
    return {
        **broker_options(),
        "broker_connection_max_retries": None,  # Worker and beat outwait any outage.
        "broker_connection_retry_on_startup": True,
        "broker_pool_limit": 64,  # More than the web's threads, so none queues for a connection.
        "task_default_queue": "buzzsite",  # A neighbour on this Redis will be using "celery".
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
