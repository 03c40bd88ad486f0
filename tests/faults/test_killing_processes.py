"""SIGKILL for the web processes, the worker and the broker, in the midst of mixed work."""

import os
import random
import shutil
import signal
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass

import psycopg
import pytest

from tests.faults.workload import Client, Persistent
from tests.support.server import Server, wait_until
from tests.support.services import Postgres, Redis

pytestmark = pytest.mark.slow

CLIENTS, ACCOUNTS, OPERATIONS_EACH = 16, 4, 313
# Low enough for most saves to evict, and high enough for the archive to keep them all.
CAP = 100
VICTIMS = ["web", "worker", "broker"] * 2
FULLEST = """SELECT COUNT(*) FROM memories_memory WHERE state = 'active'
             GROUP BY account_id ORDER BY 1 DESC LIMIT 1"""


@dataclass
class Stack:
    server: Server
    database: sqlite3.Connection | psycopg.Connection
    redis: Redis | None

    def fullest_account(self):
        return sum(count for (count,) in self.database.execute(FULLEST))

    def kill(self, victim):
        if victim != "broker":
            for pid in wait_until(lambda: self.server.pids(victim), f"a {victim} process"):
                os.kill(pid, signal.SIGKILL)
        elif self.redis:
            self.redis.kill()
        else:  # The embedded broker is no process, so all that it can lose is its messages.
            shutil.rmtree(self.server.data_dir / "broker", ignore_errors=True)

    def revive_broker(self):
        if self.redis and self.redis.process.poll() is not None:
            self.redis.start()


@pytest.fixture(params=["sqlite", "postgres"])
def stack(request, tmp_path, embedder):
    env = {"BUZZSITE_MEMORY_CAP": CAP, "BUZZSITE_RATE_LIMIT": 0}
    with ExitStack() as exits:
        redis = None
        if request.param == "postgres":
            if not (Postgres.program and Redis.program):
                pytest.skip("needs both servers")
            postgres, redis = exits.enter_context(Postgres()), exits.enter_context(Redis())
            env |= {"BUZZSITE_DATABASE_URL": postgres.url, "BUZZSITE_BROKER_URL": redis.url}
        server = exits.enter_context(Server(tmp_path, env, workers=2))
        database = (
            psycopg.connect(postgres.url, autocommit=True)
            if redis
            else sqlite3.connect(tmp_path / "db.sqlite3", timeout=60)
        )
        yield Stack(server, exits.enter_context(closing(database)), redis)


def work_under_fire(stack, clients):
    """Kills are spaced by the work done, so a slow machine sees the same ones."""
    victims = random.Random(0).sample(VICTIMS, len(VICTIMS))
    stretch = CLIENTS * OPERATIONS_EACH / (len(victims) + 2)

    def has_reached(operations):
        assert stack.fullest_account() <= CAP
        failed = any(run.done() and run.exception() for run in runs)
        return failed or sum(client.done for client in clients) >= operations

    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(client.work, OPERATIONS_EACH) for client in clients]
        for number, victim in enumerate([*victims, None, None], start=1):
            wait_until(lambda n=number: has_reached(n * stretch), "the clients", timeout=300)
            stack.revive_broker()
            if victim:
                stack.kill(victim)
        for run in runs:
            run.result()


def check_account(clients):
    api, chat = clients[0].api, clients[0].chat
    stored = [m for state in ("active", "archived", "pending") for m in api.memories(state=state)]
    by_id = {memory["id"]: memory for memory in stored}
    marks = Counter(word.strip("#") for m in stored for word in m["text"].split())
    history = api.get(f"channels/{chat.channel}/messages/", limit=1000)["results"]

    for client in clients:
        for pk, texts in client.saved.items():
            assert (by_id[pk]["text"], by_id[pk]["version"]) == (texts[-1], len(texts))
        assert [mark for mark in client.forgotten if marks[mark]] == []
        assert {marks[mark] for mark in client.taught} == {1}
        own = dict(client.said)
        assert [(m["id"], m["content"]) for m in history if m["id"] in own] == client.said
    assert len(stored) == sum(len(client.saved) + len(client.taught) for client in clients)
    assert len(history) == sum(len(client.said) for client in clients)
    assert chat.state()["pending"] == 0
    assert any(memory["reason"] == "evicted" for memory in stored)


def test_nothing_acknowledged_is_lost_repeated_or_brought_back(stack):
    server, token = stack.server, stack.server.token("owner", "scout")
    clients = [
        Client(Persistent(server, token, user_id=f"user {seed % ACCOUNTS}"), seed=seed)
        for seed in range(CLIENTS)
    ]

    work_under_fire(stack, clients)
    server.settle(timeout=180)

    assert any(client.api.resent for client in clients)
    assert stack.fullest_account() <= CAP
    for account in range(ACCOUNTS):
        check_account(clients[account::ACCOUNTS])
