"""A private PostgreSQL, Redis or PgBouncer on free loopback ports, which a test may kill."""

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


class PgBouncer(Service):
    """In transaction mode, in front of a `Postgres`."""

    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    stop_signal = signal.SIGKILL  # What the gentler ones wait for differs by version.

    def __init__(self, postgres, *, pool_size):
        super().__init__()
        self.postgres, self.pool_size = postgres, pool_size

    @property
    def url(self):
        return f"postgres://buzzsite@127.0.0.1:{self.port}/postgres"

    def create(self):
        if user := self.postgres.user:  # It refuses to run as root, too.
            self.user = user
            shutil.chown(self.folder, user)
        lines = [
            "[databases]",
            f"postgres = host=127.0.0.1 port={self.postgres.port} user=buzzsite",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            f"default_pool_size = {self.pool_size}",
            "server_round_robin = 1",  # So that nothing works by getting its last connection back.
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        (self.folder / "pgbouncer.ini").chmod(0o644)

    def command(self):
        return [self.program, "pgbouncer.ini"]

    def ping(self):
        psycopg.connect(self.url).close()
