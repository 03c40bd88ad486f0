"""Whether one account's heavy work slows another's, and whether its own cost stays in proportion.

Run: python -m benchmarks.neighbours [--postgres] [--scale 0.2] [--only learning commands ...]
It exits with 1 if a figure misses its target. --scale shrinks every size, for a quick look.
"""

import argparse
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count, cycle
from pathlib import Path

import psutil
import psycopg

from benchmarks.recall_quality import print_row
from benchmarks.recall_speed import Buzzsite
from benchmarks.scale_fill import QUESTIONS, TEXTS
from tests.support.server import Server, wait_until
from tests.support.services import Postgres

FACTS = 30
USUAL_SECONDS = 4
# The neighbour searches about 30 times a second, and saves after every tenth search.
PAUSE, SAVE_EVERY = 0.025, 10
MIB = 2**20


class Account:
    def __init__(self, server, owner, **query):
        self.http = server.client(server.token(owner, "assistant"))
        self.http.params, self.http.timeout = query, 3600
        channel = self.post("channels/", name="general")["id"]
        self.session = self.post("sessions/", channel=channel)["id"]

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def say(self, texts, role="user", **options):
        messages = [{"role": role, "content": text} for text in texts]
        return self.post(f"sessions/{self.session}/messages/", messages=messages, **options)

    def command(self, number):
        texts = [f"Remember that kiln {n} fires at {600 + 3 * n} degrees." for n in range(number)]
        assert [done["action"] for done in self.say(texts)["commands"]] == ["remember"] * number


def cpu_of(server, role, work):
    """In seconds."""
    processes = [psutil.Process(pid) for pid in server.pids(role)]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    work()
    return sum(sum(process.cpu_times()[:2]) for process in processes) - before


def settle(server):
    server.settle(timeout=3600)


def cost_of_a_fact(server, size):
    owner = f"learner-{size}"
    account, numbers = Account(server, owner), count()
    notes = server.data_dir / "notes.txt"
    lines = (f"At site {n}: {text}\n" for n, text in zip(range(size), cycle(TEXTS)))
    notes.write_text("".join(lines))
    server.run(
        "import", notes, f"--owner={owner}", "--agent=assistant", "--raise-cap", timeout=3600
    )
    settle(server)

    def learn(facts):
        for _ in range(facts):
            number = next(numbers)
            account.say([f"Our warehouse {number} is managed by Dana Ruiz."])
            settle(server)

    learn(2)  # The first builds the index, once for as long as the process keeps it.
    seconds = cpu_of(server, "worker", lambda: learn(FACTS))
    found = account.post("memories/search/", query="Who manages the warehouse? Dana Ruiz", limit=50)
    assert sum("Dana Ruiz" in memory["text"] for memory in found["results"]) > FACTS
    return seconds / FACTS


def learning(server, scale):
    large = int(20_000 * scale)
    costs = [cost_of_a_fact(server, size) for size in (200, large)]
    return report(f"Worker's CPU for a fact, at 200 and {large:,} memories", *costs, target=2)


def commands(server, scale):
    Account(server, "warm").command(10)
    costs = []
    for number in (100, 1000):
        account = Account(server, f"commander-{number}")
        costs.append(cpu_of(server, "web", lambda: account.command(number)))  # noqa: B023
        settle(server)
    return report("Web's CPU for 100 and 1,000 commands in a call", *costs, target=12)


def beside_commands(server, scale):
    account, number = Account(server, "busy"), int(1000 * scale)
    return beside(server, f"{number:,} commands", lambda: account.command(number))


def beside_forgetting(server, scale):
    account, chance = Account(server, "forgetful"), random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(30_000)]
    memory = account.post("memories/", text="My locker is in the Halvorsen gym.")
    results = max(1, int(18 * scale))
    for _ in range(results):
        account.say([" ".join(chance.choices(words, k=MIB // 8 - 1))], role="tool")
    return beside(
        server,
        f"forgetting among {results} tool results of 1 MiB",
        lambda: account.http.delete(f"memories/{memory['id']}/").raise_for_status(),
    )


def beside_erasing(server, scale):
    account, calls = Account(server, "shop", user_id="leaver"), max(1, int(50 * scale))

    def fill():
        for call in range(calls):
            account.say([f"Parcel {call}-{n} came today." for n in range(1000)], history=True)

    def erase():
        account.http.params = {}
        account.http.delete("users/leaver/").raise_for_status()
        wait_until(lambda: not is_purging(server), "the worker to delete the rows", timeout=3600)

    return beside(server, f"erasing a user with {calls * 1000:,} messages", erase, prepare=fill)


def is_purging(server):
    url = server.env.get("BUZZSITE_DATABASE_URL")
    database = psycopg.connect(url) if url else sqlite3.connect(server.data_dir / "db.sqlite3")
    with closing(database):
        time.sleep(0.25)
        marked = database.execute("SELECT 1 FROM memories_notebook WHERE erased_at IS NOT NULL")
        return marked.fetchone() is not None


def beside(server, what, work, prepare=lambda: None):
    """A save that fails raises. The worker may still be busy with what was prepared."""
    with closing(Buzzsite(server, f"neighbour-{time.time_ns()}")) as neighbour:
        for text in TEXTS[:150]:
            neighbour.add(text)
        settle(server)
        until = time.monotonic() + USUAL_SECONDS
        usual, _ = carry_on(neighbour, lambda: time.monotonic() > until)
        prepare()
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            during, saves = carry_on(neighbour, working.done)
            working.result()
    note = f"{len(during)} searches, slowest {ms(max(during))}; "
    note += f"{len(saves)} saves, all succeeded, slowest {ms(max(saves))}"
    medians = map(statistics.median, (usual, during))
    return report(f"Another's median search: usually, and beside {what}", *medians, 3, note)


def carry_on(neighbour, is_over):
    searches, saves = [], []
    questions = cycle(QUESTIONS)
    while not (searches and is_over()):
        time.sleep(PAUSE)
        searches.append(neighbour.search(next(questions), 10)[1])
        if len(searches) % SAVE_EVERY == 1:
            saves.append(neighbour.add(f"Delivery {time.time_ns()} was on time.")[1])
    return searches, saves


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def report(what, small, large, target, note=""):
    print_row(what, ms(small), ms(large), f"{large / small:.1f}", str(target), note)
    return large / small <= target


MEASURES = {
    measure.__name__: measure
    for measure in (learning, commands, beside_commands, beside_forgetting, beside_erasing)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--postgres", action="store_true", help="start one, in place of SQLite")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    options = parser.parse_args()
    print_row("Measure", "Base", "Loaded", "Ratio", "At most", "")
    print_row(*["---"] * 6)
    with ExitStack() as stack:
        env = {"BUZZSITE_RATE_LIMIT": 0}
        if options.postgres:
            env["BUZZSITE_DATABASE_URL"] = stack.enter_context(Postgres()).url
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server(folder, env))
        wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        met = [MEASURES[name](server, options.scale) for name in options.only]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
