"""How long a context takes to build, in a short channel and in a long one.

Run: python -m benchmarks.context [--sizes 100 100000]
"""

import argparse
import statistics
import tempfile
import time

from benchmarks.recall_quality import print_row
from memories.limits import MESSAGES_PER_CALL
from tests.support.server import Server

SAMPLES = 100
MEMORIES = 200


def post(client, path, **body):
    return client.post(path, json=body).raise_for_status().json()


def fill(client, size):
    channel = post(client, "channels/", name=f"channel of {size}")["id"]
    session = f"sessions/{post(client, 'sessions/', channel=channel)['id']}/"
    for start in range(0, size, MESSAGES_PER_CALL):
        messages = [
            {"role": ("user", "assistant")[n % 2], "content": f"Is pallet {n} in depot {n % 97}?"}
            for n in range(start, min(start + MESSAGES_PER_CALL, size))
        ]
        post(client, f"{session}messages/", messages=messages, history=True)
    return session


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 100_000])
    sizes = parser.parse_args().sizes
    # No worker: a context reads no message's vector, and embedding them all takes minutes.
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, {"BUZZSITE_RATE_LIMIT": 0}, only="web") as server,
    ):
        client = server.client(server.token("owner", "assistant"))
        for number in range(MEMORIES):
            post(client, "memories/", text=f"Depot {number} opens at {number % 12 + 1}.")
        sessions = {size: fill(client, size) for size in sizes}
        seconds = {size: [] for size in sizes}
        for number in range(SAMPLES):
            for size, session in sessions.items():  # In turns, so that noise costs them alike.
                asked = {"role": "user", "content": f"When does depot {number} open?"}
                post(client, f"{session}messages/", messages=[asked])
                began = time.perf_counter()
                post(client, f"{session}context/")
                seconds[size].append(time.perf_counter() - began)
    print_row("Messages in the channel", "Median context, ms")
    print_row("---", "---")
    for size in sizes:
        print_row(f"{size:,}", f"{statistics.median(seconds[size]) * 1000:.1f}")


if __name__ == "__main__":
    main()
