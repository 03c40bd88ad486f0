"""Whether thousands of accounts on PostgreSQL cost any one of them anything.

Run: python -m benchmarks.scale [--accounts 5000] [--seconds 5]
It starts a PostgreSQL and a Redis of its own. The sides of each comparison take turns.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count

import psutil
import psycopg

from benchmarks.scale_fill import QUESTIONS, TEXTS
from tests.support.server import BUZZSITE, Server, wait_until
from tests.support.services import Postgres, Redis

MB = 1_000_000
CLIENTS = 8
ROUNDS = 4
IN_USE = 1000
BUSY_ACCOUNTS = 16

serials = count()


@dataclass
class Database:
    accounts: int
    env: dict
    token: str


class Client:
    """One kept-alive connection. No two queries are the same, so none is served from a cache."""

    def __init__(self, server, database):
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
        self._token = database.token

    def close(self):
        self._connection.close()

    def search(self, account, among="memories"):
        number = next(serials)
        query = f"{QUESTIONS[number % len(QUESTIONS)]} ({number})"
        answer, seconds = self._post(f"{among}/search/", account, query=query)
        if not answer["results"]:
            raise RuntimeError(f"Account {account} found nothing.")
        return seconds

    def save(self, account):
        self._post("memories/", account, text=f"Order {next(serials)} ships on Monday.")

    def _post(self, path, account, **body):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        began = time.perf_counter()
        address = f"/api/v1/{path}?user_id={account}"
        self._connection.request("POST", address, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = json.loads(response.read())
        if response.status not in (200, 201):
            raise RuntimeError(f"{path} answered {response.status}: {answer}")
        return answer, time.perf_counter() - began


def filled(postgres, shared_env, accounts):
    name, began = f"accounts_{accounts}", time.perf_counter()
    with psycopg.connect(postgres.url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        env = {**shared_env, "BUZZSITE_DATABASE_URL": f"{postgres.url.rpartition('/')[0]}/{name}"}
        command = [sys.executable, "-m", "benchmarks.scale_fill", str(accounts)]
        token = subprocess.check_output(command, env=environment(env), text=True).strip()
        [size] = admin.execute("SELECT pg_database_size(%s)", [name]).fetchone()
    seconds = time.perf_counter() - began
    print(f"{accounts * len(TEXTS):,} memories: {size / MB:,.0f} MB, filled in {seconds:.0f} s")
    return Database(accounts, env, token)


def environment(env):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("BUZZSITE_")}
    return {**inherited, **env, "DJANGO_SETTINGS_MODULE": "buzzsite.settings"}


def web(database, workers=1):
    return Server(database.env["BUZZSITE_DATA_DIR"], database.env, workers, only="web")


def time_housekeeping(databases):
    """A dry run does all the work and rolls it back, so each run finds the same to do."""
    for database in databases:
        began = time.perf_counter()
        command = [*BUZZSITE, "housekeep", "--dry-run"]
        process = subprocess.Popen(command, env=environment(database.env), stdout=subprocess.PIPE)
        _, status, usage = os.wait4(process.pid, 0)
        report = " ".join(process.communicate()[0].decode().splitlines()[1:2])
        if status:
            raise RuntimeError("Housekeeping failed.")
        print(
            f"Housekeeping of {database.accounts:,} accounts: {time.perf_counter() - began:.1f} s, "
            f"{usage.ru_utime + usage.ru_stime:.1f} s of its own CPU, "
            f"peak {usage.ru_maxrss * 1024 / MB:.0f} MB. {report}"
        )


def time_search(sides):
    times = {database.accounts: [] for _, database in sides}
    for turn in range(41):
        for server, database in sides:
            with closing(Client(server, database)) as client:
                taken = [client.search(database.accounts // 2) for _ in range(10)]
            times[database.accounts] += taken if turn else []  # The first turn warms up.
    medians = {accounts: statistics.median(taken) * 1000 for accounts, taken in times.items()}
    for accounts, median in medians.items():
        ratio = median / medians[1]
        print(f"Warm search among {accounts:,} accounts: median {median:.1f} ms ({ratio:.2f}x)")


def weigh_web_process(server, database):
    accounts = range(min(IN_USE, database.accounts))
    code = f"from benchmarks.scale_fill import add_chats; add_chats({len(accounts)})"
    server.run("shell", "--command", code, timeout=3600)
    process = psutil.Process(*server.pids("web"))
    with closing(Client(server, database)) as client:
        for visit in ("first", "second"):
            times, sizes = [], []
            for account in accounts:
                times.append(client.search(account))
                client.search(account, "messages")
                sizes.append(process.memory_info().rss)
            print(
                f"{len(accounts):,} notebooks in turn, {visit} visit: median search "
                f"{statistics.median(times) * 1000:.1f} ms, web process {max(sizes) / MB:.0f} MB"
            )


def load(server, database, seconds):
    """Nine searches to one save. Returns the requests answered and the web's CPU seconds."""
    accounts = min(BUSY_ACCOUNTS, database.accounts)
    deadline, turns = time.perf_counter() + seconds, count()

    def keep_asking(start):
        done = 0
        with closing(Client(server, database)) as client:
            while time.perf_counter() < deadline:
                number = next(turns)
                (client.save if done % 10 == start else client.search)(number % accounts)
                done += 1
        return done

    def cpu():
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in server.pids("web"))

    before = cpu()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answered = sum(pool.map(keep_asking, range(CLIENTS)))
    return answered, cpu() - before


def time_throughput(servers, database, seconds):
    rounds = [[load(server, database, seconds) for server in servers] for _ in range(ROUNDS + 1)]
    for server, results in zip(servers, zip(*rounds[1:], strict=True), strict=True):
        rates = [answered / seconds for answered, _ in results]
        answered, cpu = map(sum, zip(*results, strict=True))
        print(
            f"{server.workers} web worker(s): {statistics.median(rates):.0f} requests a second "
            f"({min(rates):.0f} to {max(rates):.0f}), {cpu / answered * 1000:.1f} ms of CPU each"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--accounts", type=int, default=5000, help="10 or more")
    parser.add_argument("--seconds", type=float, default=5, help="of each round of load")
    options = parser.parse_args()
    if options.accounts < 10:
        parser.error("--accounts must be 10 or more")

    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        env = {
            "BUZZSITE_DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory()),
            "BUZZSITE_BROKER_URL": redis.url,
            "BUZZSITE_MASTER_KEY": "the key of this benchmark's databases",
            "BUZZSITE_RATE_LIMIT": "0",
        }
        sizes = (1, options.accounts // 5, options.accounts)
        one, some, many = (filled(postgres, env, accounts) for accounts in sizes)
        time_housekeeping([one, some, many, some])

        servers = [stack.enter_context(each) for each in (web(one), web(many), web(many, 2))]
        wait_until(lambda: all(each.health().get("semantic") for each in servers), "the embedder")
        alone, single, double = servers
        time_search([(alone, one), (single, many)])
        weigh_web_process(single, many)
        time_throughput([single, double], many, options.seconds)
        print(f"Load average: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
