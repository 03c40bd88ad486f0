"""Buddy's five stores, each on a server of the test's own, and Buddy's own way into each."""

import importlib
import os
import shutil
import socket
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.services import Postgres, Redis, Service

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "buzzsite")


@pytest.fixture
def agent(api):
    return api.agent


@pytest.fixture
def notebook(api):
    return api.notebook


class Listener(Service):
    def _is_up(self):
        with socket.socket() as probe:
            return super()._is_up() and probe.connect_ex(("127.0.0.1", self.port)) == 0

    def ping(self):
        pass


class MongoDB(Listener):
    program = shutil.which("mongod") or shutil.which("mongod", path=TOOLS / "mongodb/bin")

    def command(self):
        address = ["--bind_ip=127.0.0.1", f"--port={self.port}", "--nounixsocket"]
        return [self.program, "--dbpath=.", *address]


class Firestore(Listener):
    sdk = Path(shutil.which("gcloud") or "/").resolve().parent.parent
    jar = sdk / "platform/cloud-firestore-emulator/cloud-firestore-emulator.jar"
    program = shutil.which("java") if jar.exists() else None

    def command(self):
        # Not through Google's script, which would leave Java running when it is stopped.
        main = "com.google.cloud.datastore.emulator.firestore.CloudFirestore"
        address = ["--host=127.0.0.1", f"--port={self.port}"]
        return [self.program, "-Duser.language=en", "-cp", self.jar, main, "start", *address]


class Store(NamedTuple):
    url: str
    memories: Callable  # Buddy's MemoryDb for a table's name
    sessions: Callable  # Buddy's Storage for a table's name
    default_table: str = "memory"


def buddy(module, name):
    return getattr(importlib.import_module(f"buddy.{module}"), name)


@contextmanager
def running(service, *drivers):
    if not service.program:
        pytest.skip(f"{service.__name__} is not installed (.ci/stores installs it).")
    for driver in drivers:
        pytest.importorskip(driver)
    with service() as server:
        yield server


@contextmanager
def sqlite(folder):
    pytest.importorskip("sqlalchemy")
    file = str(folder / "buddy.db")
    yield Store(
        f"sqlite:///{file}",
        lambda table: buddy("memory.v2.db.sqlite", "SqliteMemoryDb")(table, db_file=file),
        lambda table: buddy("storage.sqlite", "SqliteStorage")(table, db_file=file),
    )


@contextmanager
def postgres(folder):
    with running(Postgres, "sqlalchemy") as server:
        url = server.url.replace("postgres:", "postgresql+psycopg:")
        yield Store(
            url,
            lambda table: buddy("memory.v2.db.postgres", "PostgresMemoryDb")(table, db_url=url),
            lambda table: buddy("storage.postgres", "PostgresStorage")(table, db_url=url),
        )


@contextmanager
def mongodb(folder):
    with running(MongoDB, "pymongo") as server:
        url = f"mongodb://127.0.0.1:{server.port}"
        with importlib.import_module("pymongo").MongoClient(url) as client:
            yield Store(
                url,
                lambda table: buddy("memory.v2.db.mongodb", "MongoMemoryDb")(table, client=client),
                lambda table: buddy("storage.mongodb", "MongoDbStorage")(table, client=client),
            )


@contextmanager
def redis(folder):
    with running(Redis) as server:
        at = {"host": "127.0.0.1", "port": server.port}
        yield Store(
            server.url,
            lambda table: buddy("memory.v2.db.redis", "RedisMemoryDb")(table, **at),
            lambda table: buddy("storage.redis", "RedisStorage")(table, **at),
            default_table="BUDDY_memory",
        )


@contextmanager
def firestore(folder):
    with (
        running(Firestore, "google.cloud.firestore") as server,
        pytest.MonkeyPatch.context() as environment,
    ):
        # With this set, Google's client looks for no credentials and calls nothing else.
        environment.setenv("FIRESTORE_EMULATOR_HOST", f"127.0.0.1:{server.port}")
        at = {"project_id": "demo-buzzsite"}
        yield Store(
            "firestore://demo-buzzsite",
            lambda table: buddy("memory.v2.db.firestore", "FirestoreMemoryDb")(table, **at),
            lambda table: buddy("storage.firestore", "FirestoreStorage")(table, **at),
        )


@pytest.fixture(
    scope="module",
    params=[
        sqlite,
        redis,
        *(pytest.param(slow, marks=pytest.mark.slow) for slow in (postgres, mongodb, firestore)),
    ],
)
def store(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        for name in ("BUDDY_TELEMETRY", "BUDDY_MONITOR", "BUDDY_API_ENABLED"):
            environment.setenv(name, "false")
        pytest.importorskip("buddy", reason="buddy-ai is not installed (the `peers` extra).")
        with request.param(tmp_path_factory.mktemp("buddy")) as started:
            yield started
