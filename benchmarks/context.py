"""What a long history costs: a context, the first search after a restart, disk and memory.

Run: python -m benchmarks.context [--messages 50000] [--chats 2000] [--mem0 PYTHON] [--postgres]
"""

import argparse
import sqlite3
import statistics
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import psycopg

from benchmarks.context_history import Person, question, texts
from benchmarks.mem0_peer import Mem0
from benchmarks.recall_data import TOP
from benchmarks.recall_quality import print_row
from benchmarks.recall_speed import in_turns
from tests.support.server import Server, wait_until
from tests.support.services import Postgres

SHORT = 100
SAMPLES = 40
MEM0_SAMPLES = 20


def heading(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def database_bytes(server):
    if url := server.env.get("BUZZSITE_DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("VACUUM FULL ANALYZE")
            return database.execute("SELECT pg_database_size(current_database())").fetchone()[0]
    with closing(sqlite3.connect(server.data_dir / "db.sqlite3")) as database:
        used = "(page_count - freelist_count) * page_size"
        counts = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        return database.execute(f"SELECT {used} FROM {counts}").fetchone()[0]


def fill(server, people):
    def run(call):
        """Return the bytes that it added."""
        before, code = database_bytes(server), f"import benchmarks.context_fill as it; it.{call}"
        server.run("shell", "--command", code, timeout=3600)
        return database_bytes(server) - before

    heading("Messages", "Chats", "Disk, bytes a message", "And for snapshots")
    for person in people:
        added = run(f"fill({person.id!r}, {person.messages}, {person.chats})"), run("snapshots()")
        if person.messages > SHORT:
            print_row(*person.size, *(f"{size / person.messages:,.0f}" for size in added))


def time_warm(setting, people):
    """Return the first person's median."""
    for person in people:
        person.turn(0)
        person.recalled = 0
    # In turns, so that noise costs them alike.
    timed = zip(*([person.turn(n) for person in people] for n in range(SAMPLES)), strict=True)
    medians = [statistics.median(seconds) for seconds in timed]
    for person, median in zip(people, medians, strict=True):
        times = (f"{median * 1000:.1f}", f"{median / medians[0]:.2f}×")
        print_row(f"`{setting}`", *person.size, *times, f"{person.recalled / SAMPLES:.0f}")
    return medians[0]


def after_a_restart(server, request):
    """The seconds, the CPU seconds and the memory that a new web process spends on it."""
    server.restart()
    wait_until(lambda: server.health()["semantic"], "the embedder")
    web = psutil.Process(*server.pids("web"))
    cpu, memory = sum(web.cpu_times()[:2]), web.memory_info().rss
    seconds = request(0)
    return seconds, sum(web.cpu_times()[:2]) - cpu, web.memory_info().rss - memory


def time_cold(server, name, people, *, warm, restarts):
    least = None
    for person in people:
        request = person.turn if name == "context/" else person.search
        runs = [after_a_restart(server, request) for _ in range(restarts)]
        seconds, cpu, memory = map(statistics.median, zip(*runs, strict=True))
        each = "" if least is None else f"{(memory - least) / person.messages:,.0f}"
        least = memory if least is None else least
        times = (f"{seconds * 1000:,.0f}", f"{cpu * 1000:,.0f}", f"{seconds / warm:.1f}×")
        print_row(f"`{name}`", *person.size, *times, each)


def time_beside_mem0(python, person):
    with Mem0(python, "hybrid") as peer:
        peer.empty()
        for text in texts(person.messages):
            peer.add(text)
        systems = (person.turn, lambda number: peer.search(question(number), TOP)[1])
        timed = in_turns(systems, range(MEM0_SAMPLES), lambda system, number: system(number))
    ours, theirs = map(statistics.median, timed.values())
    heading("Messages", "Our context, ms", "mem0 hybrid's search, ms", "Ratio")
    times = (f"{ours * 1000:.1f}", f"{theirs * 1000:.1f}", f"{theirs / ours:.1f}×")
    print_row(f"{person.messages:,}", *times)


def time_histories(server, people, *, restarts):
    short, long, _ = people
    owner = server.client(server.token("owner"))

    def recall(setting):
        owner.patch("agents/assistant/", json={"recall_history": setting}).raise_for_status()

    heading("`recall_history`", "Messages", "Chats", "Warm, ms", "Ratio", "Passages given")
    recall("everywhere")
    time_warm("everywhere", people)
    recall("session")
    cold = {"warm": time_warm("session", people), "restarts": restarts}

    times = ("ms", "CPU, ms", f"Against a warm context at {SHORT}")
    heading("First after a restart", "Messages", "Chats", *times, "Memory, bytes a message")
    time_cold(server, "context/", [short, long], **cold)
    time_cold(server, "messages/search/", people, **cold)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--messages", type=int, default=50_000, help="0 leaves only --mem0")
    parser.add_argument("--chats", type=int, default=2000)
    parser.add_argument("--restarts", type=int, default=3, help="for each first request")
    parser.add_argument("--mem0", metavar="PYTHON", help="the interpreter that has mem0 installed")
    parser.add_argument("--compared", type=int, default=10_000, help="messages, beside mem0")
    store = parser.add_mutually_exclusive_group()
    store.add_argument("--postgres", action="store_true", help="start one, and use it")
    store.add_argument("--keep", type=Path, help="a data folder to fill once and use again")
    options = parser.parse_args()
    with ExitStack() as stack:
        settings = {"BUZZSITE_RATE_LIMIT": 0}
        if options.postgres:
            settings["BUZZSITE_DATABASE_URL"] = stack.enter_context(Postgres()).url
        folder = options.keep or stack.enter_context(tempfile.TemporaryDirectory())
        # No worker, which would embed each turn while the next is being timed.
        server = stack.enter_context(Server(folder, settings, only="web"))
        client = server.client(server.token("owner", "assistant"))
        client.timeout = 300

        sizes = ((SHORT, 1), (options.messages, 1), (options.messages, options.chats))
        people = [Person(client, *size) for size in sizes if options.messages]
        compared = [Person(client, options.compared, 1)] if options.mem0 else []
        filled = {user["user_id"] for user in client.get("users/").json()["results"]}
        if empty := {each.id: each for each in people + compared if each.id not in filled}:
            fill(server, empty.values())
        for person in people + compared:
            person.open()

        if people:
            time_histories(server, people, restarts=options.restarts)
        for person in compared:
            time_beside_mem0(options.mem0, person)


if __name__ == "__main__":
    main()
