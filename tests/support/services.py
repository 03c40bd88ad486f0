"""A private PostgreSQL and a private Redis on free loopback ports, which a test may kill."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.support.server import free_port, wait_until


class Service:
    """Use it in a `with` block. After `kill()`, `start()` brings it back on the same port."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = None
        self.process = None
        self.user = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="buzzsite-service-"))
        try:
            self.create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(30)
        shutil.rmtree(self.folder)

    def create(self):
        pass

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        wait_until(self._is_up, f"{type(self).__name__} to start", timeout=30)

    def kill(self):
        parent = psutil.Process(self.process.pid)
        for process in [parent, *parent.children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def _is_up(self):
        if self.process.poll() is not None:
            raise RuntimeError((self.folder / "log").read_text())
        with suppress(psycopg.OperationalError, redis.ConnectionError):
            self.ping()
            return True
        return False


class Redis(Service):
    program = shutil.which("redis-server")

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def ping(self):
        with redis.Redis.from_url(self.url) as client:
            client.ping()


class Postgres(Service):
    # Debian keeps the server's programs off the PATH.
    program = shutil.which("postgres") or max(
        Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None
    )
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    @property
    def url(self):
        return f"postgres://buzzsite@127.0.0.1:{self.port}/postgres"

    def create(self):
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        initdb = Path(self.program).resolve().with_name("initdb")
        options = ["--username=buzzsite", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run(
            [initdb, "--pgdata=data", "--locale=C.UTF-8", *options],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def command(self):
        return [self.program, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def ping(self):
        psycopg.connect(self.url).close()
