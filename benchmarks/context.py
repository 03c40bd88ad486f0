"""How long a context takes, with a short history, a long one, and a long one in many chats.

Run: python -m benchmarks.context [--messages 50000] [--chats 2000] [--keep FOLDER]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.recall_quality import print_row
from tests.support.server import Server

SHORT = 100
SAMPLES = 40
MEMORIES = 100
SUBJECTS = ("The pallet", "My sister", "Our landlord", "The night shift", "A customer", "The van")
DEEDS = ("was late for", "asked about", "paid for", "complained of", "cancelled", "photographed")
THINGS = (
    *("the cold store", "a violin lesson", "the tax return", "last week's delivery", "the roof"),
    *("a trip to Porto", "the new scanner", "the allotment", "a dental check", "the choir"),
)


class Person:
    """An end user, with a history of so many messages in so many chats."""

    def __init__(self, client, messages, chats):
        self.client, self.messages, self.chats = client, messages, chats
        self.recalled = 0
        self.id = f"{messages}-in-{chats}"

    def post(self, path, **body):
        reply = self.client.post(path, json=body, params={"user_id": self.id})
        return reply.raise_for_status().json()

    def open(self):
        for number in range(MEMORIES):
            self.post("memories/", text=f"Depot {number} opens at {number % 12 + 1}.")
        channel = self.post("channels/", name="chat 0", kind="dm")["id"]
        self.session = f"sessions/{self.post('sessions/', channel=channel)['id']}/"

    def turn(self, number):
        """The seconds that its context took. Each follows a new message, as a real one does."""
        asked = f"Who {DEEDS[number % len(DEEDS)]} {THINGS[number % len(THINGS)]}?"
        said = [{"role": "user", "content": asked}]
        self.post(f"{self.session}messages/", messages=said, history=True)
        began = time.perf_counter()
        context = self.post(f"{self.session}context/")
        seconds = time.perf_counter() - began
        self.recalled += len(context["passages"])
        return seconds


def measure(setting, people):
    for person in people:
        person.recalled = 0
    first = [person.turn(0) for person in people]
    # In turns, so that noise costs them alike.
    later = zip(*([person.turn(n) for person in people] for n in range(SAMPLES)), strict=True)
    medians = [statistics.median(seconds) for seconds in later]
    for person, cold, warm in zip(people, first, medians, strict=True):
        sizes = (f"{person.messages:,}", f"{person.chats:,}")
        times = (f"{cold * 1000:,.0f}", f"{warm * 1000:.1f}", f"{warm / medians[0]:.2f}×")
        print_row(f"`{setting}`", *sizes, *times, f"{person.recalled / (SAMPLES + 1):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--chats", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="a data folder to fill once and use again")
    options = parser.parse_args()
    is_filled = options.keep and options.keep.exists()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"BUZZSITE_RATE_LIMIT": 0}
        # No worker, which would embed each turn while the next is being timed.
        with Server(options.keep or scratch, settings, only="web") as server:
            client = server.client(server.token("owner", "assistant"))
            client.timeout = 300
            sizes = ((SHORT, 1), (options.messages, 1), (options.messages, options.chats))
            people = [Person(client, *size) for size in sizes]
            for person in () if is_filled else people:
                call = f"fill({person.id!r}, {person.messages}, {person.chats})"
                code = f"from benchmarks.context_fill import fill; {call}"
                server.run("shell", "--command", code, timeout=3600)
            for person in people:
                person.open()
            times = ("First, ms", "Median, ms", "Ratio")
            print_row("`recall_history`", "Messages", "Chats", *times, "Passages given")
            print_row(*["---"] * 7)
            owner = server.client(server.token("owner"))
            for setting in ("session", "everywhere"):
                changed = owner.patch("agents/assistant/", json={"recall_history": setting})
                changed.raise_for_status()
                measure(setting, people)


if __name__ == "__main__":
    main()
