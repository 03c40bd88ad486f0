"""Times a batch against single saves, and filtered searches against plain ones, over HTTP.

Run: python -m benchmarks.bulk [--batch 1000] [--size 10000]
"""

import argparse
import statistics
import tempfile
import time
from itertools import islice

from benchmarks.importing import WORDS, invent
from benchmarks.recall_quality import UNLIMITED, print_row
from buzzsite.client import Client
from tests.support.server import Server, wait_until

ROUNDS = 10
SEARCHES = 100
FILTERS = {
    "none": {},
    "a topic (1 in 25)": {"topics": ["invoice"]},
    "metadata (1 in 1,000)": {"metadata": {"ticket": 7}},
    "kind (all)": {"kind": "fact"},
    "topic, metadata and date": {
        "topics": ["invoice"],
        "metadata": {"paid": True},
        "observed_after": "2024-01-01T01:00:00Z",
    },
}


def memories(count):
    for number, row in enumerate(invent(count)):
        yield {
            "text": row["memory"],
            "topics": [row["topics"]],
            "metadata": {"ticket": number % 1000, "paid": number % 2 == 0},
            "observed_at": row["created_at"],
        }


def seconds(work, *args, **options):
    began = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - began


def time_saving(server, client, count):
    """Singles and batches take turns, so that a busy moment on the machine costs them alike."""
    items, singles, batches, embedded = list(memories(count)), 0, [], []
    for turn in range(ROUNDS):
        one_by_one = client.for_user("singles")
        singles += sum(seconds(one_by_one.remember, **item) for item in items[turn::ROUNDS])
        if turn % 3 == 1:
            batches.append(seconds(client.for_user(f"batch-{turn}").remember_many, items))
            embedded.append(batches[-1] + seconds(server.settle, timeout=600))
    print_row(f"Saving {count:,}", "Seconds", "Times as fast")
    print_row(*["---"] * 3)
    for name, taken in {
        "One by one": singles,
        "One batch": statistics.median(batches),
        "One batch, until the worker has embedded it": statistics.median(embedded),
    }.items():
        print_row(name, f"{taken:.2f}", f"{singles / taken:.1f}")


def time_searching(server, client, size):
    items = memories(size)
    while batch := list(islice(items, 1000)):
        client.remember_many(batch)
    server.settle(timeout=3600)
    client.recall("Builds the index.")
    timed = {name: [] for name in FILTERS}
    for number in range(SEARCHES):
        for place, (name, wanted) in enumerate(FILTERS.items()):
            words = [WORDS[(number * step + place) % len(WORDS)] for step in (1, 7)]
            query = f"What did note {number} say about the {' '.join(words)}?"
            timed[name].append(seconds(client.recall, query, **wanted))
    print_row(f"Filter, at {size:,}", "Median, ms", "Times a plain search")
    print_row(*["---"] * 3)
    for name, taken in timed.items():
        median = statistics.median(taken)
        print_row(name, f"{median * 1000:.1f}", f"{median / statistics.median(timed['none']):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--batch", type=int, default=1000)
    parser.add_argument("--size", type=int, default=10_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, UNLIMITED) as server,
        Client(server.url, server.token("owner", "assistant"), timeout=600) as client,
    ):
        wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        time_saving(server, client, options.batch)
        print()
        time_searching(server, client, options.size)


if __name__ == "__main__":
    main()
