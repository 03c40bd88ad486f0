"""The entry point of each supervised process: web, worker, beat or worker+beat."""

import logging
import os
import signal
import sys
import threading
import time

import django

from buzzsite.serving.supervisor import GRACE_SECONDS

logger = logging.getLogger("buzzsite.serving")


def follow_supervisor() -> None:
    """Stop this process once the supervisor is gone, which shows as the end of standard input."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def log_crash(error: BaseException | None) -> None:
    """Python's own report would print the exception's message, which may quote a user."""
    logger.critical("Uncaught exception.", exc_info=error)


def main(role: str, *arguments: str) -> None:
    # Ctrl+C reaches the whole process group, and it is the supervisor that acts on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_supervisor, name="lifeline", daemon=True).start()

    django.setup()
    sys.excepthook = lambda _kind, error, _traceback: log_crash(error)
    threading.excepthook = lambda crash: log_crash(crash.exc_value)

    # Imported late: they need Django set up, and no role should pay for another's libraries.
    if role == "web":
        from buzzsite.serving.web import run_web

        run_web(listener=int(arguments[0]))
    elif role == "beat":
        from buzzsite.serving.background import run_beat

        run_beat()
    else:
        from buzzsite.serving.background import run_worker

        run_worker(with_beat=role == "worker+beat")


if __name__ == "__main__":
    main(*sys.argv[1:])
