"""`buzzsite serve`: prepare the installation, then run all of its processes."""

import errno
import ipaddress
import os
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections

from buzzsite.checks import problems
from buzzsite.key_location import key_beside_data
from buzzsite.operations.installation import prepare
from buzzsite.serving.supervisor import become_supervisor
from memories.actions.accounts import setup_code
from memories.embedding.embedder import fetch_model

FIRST_FETCH_SECONDS = 45
LATER_FETCH_SECONDS = 1.5  # Time to see that the model is here. The worker does the retrying.


class Command(BaseCommand):
    help = "Create keys, migrate, and run the web server, the Celery worker and beat."
    requires_system_checks: list[str] = []  # All of them would load every view, which is slow.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--workers", type=int, default=1, help="web processes (default: 1)")
        parser.add_argument(
            "--only", choices=["web", "worker", "beat"], help="run one part, to scale out"
        )

    def handle(self, *, host: str, port: int, workers: int, only: str | None, **_: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        if not 0 <= port <= 65535:
            raise CommandError("--port must be from 0 to 65535.")
        web = ["web"] * workers
        roles = {None: [*web, "worker+beat"], "web": web, "worker": ["worker"], "beat": ["beat"]}

        listener = bind(host, port) if only in (None, "web") else None
        prepare()
        for warning in problems():
            self.stdout.write(f"{warning.msg} {warning.hint}")
        self.locate_key()
        if only != "beat":
            self.fetch_embedding_model(has_worker=only != "web")
        if listener:
            listener.listen(socket.SOMAXCONN)  # From here on, callers wait instead of failing.
            self.announce(listener)
        else:
            self.stdout.write(f"Buzzsite is running its {only}.")
        connections.close_all()
        become_supervisor(roles[only], listener=listener.fileno() if listener else None)

    def locate_key(self) -> None:
        if not settings.MASTER_KEY:
            self.stdout.write(
                f"The master key is in {settings.MASTER_KEY_FILE}. Nothing can be read without "
                "it, so keep a copy."
            )
        if exposure := key_beside_data():
            self.stdout.write(" ".join(exposure))

    def fetch_embedding_model(self, *, has_worker: bool) -> None:
        if settings.EMBEDDING_MODEL.strip().lower() in ("", "none"):
            self.stdout.write("Embeddings are off, so recall runs on keywords.")
            return
        # Without this mark, a machine with no network would wait at every start.
        tried = settings.DATA_DIR / "model-fetch-tried"
        patience = LATER_FETCH_SECONDS if has_worker and tried.exists() else FIRST_FETCH_SECONDS
        fetched = threading.Event()

        def fetch() -> None:
            if fetch_model(progress=True):
                fetched.set()

        # A download that hangs ends with this program, when the supervisor replaces it.
        download = threading.Thread(target=fetch, daemon=True)
        download.start()
        download.join(patience)
        if fetched.is_set():
            tried.unlink(missing_ok=True)
        else:
            tried.touch()
            retry = "The worker will keep trying." if has_worker else "Restart to try again."
            self.stdout.write(
                f"The embedding model could not be fetched, so recall runs on keywords. {retry}"
            )

    def announce(self, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(host)
        is_named = settings.PUBLIC_URL or os.environ.get("BUZZSITE_ALLOWED_HOSTS")
        if not address.is_loopback and not is_named:
            self.stdout.write(
                "Only requests addressed to localhost will be answered. Set "
                "BUZZSITE_ALLOWED_HOSTS to the names that clients use, such as memory.example.com."
            )
        url = f"http://{url_host(address)}:{port}"
        self.stdout.write(f"Buzzsite is serving at {url}/ with its data in {settings.DATA_DIR}")
        if code := setup_code():
            link = f"{settings.PUBLIC_URL or url}/accounts/setup/{code}/"
            self.stdout.write(f"Create the first owner (works once): {link}")


def url_host(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    if address.is_unspecified:
        return "localhost"
    return f"[{address}]" if address.version == 6 else str(address)


def bind(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        option = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise CommandError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another {option}."
        ) from error
    return listener
