"""How long saving and searching take over HTTP, beside mem0 in its own process.

Run: python -m benchmarks.recall_speed LOCOMO.json [--mem0 PYTHON] [--sizes 200 2000 10000]
With --messages, the sizes are those of a channel, and `messages/search/` is timed.
"""

import argparse
import http.client
import json
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.mem0_peer import MODES, Mem0
from benchmarks.recall_data import TOP, locomo
from benchmarks.recall_quality import UNLIMITED, load_messages, print_row
from tests.support.server import Server, wait_until

SAMPLES = 100
# Systems take turns, so that a busy moment on the machine costs them alike.
TURN = 10
# Filling and searching a larger mem0 store would take most of the run.
LARGEST_FOR_MEM0 = 2000


class Buzzsite:
    """The same calls as `Mem0`, on one kept-alive connection with little overhead of its own."""

    name = "Buzzsite"

    def __init__(self, server, owner, path="memories/search/"):
        self._token = server.token(owner, "assistant")
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        self._path = path
        self._last_used = 0

    def close(self):
        self._connection.close()

    def add(self, text):
        return self._post("memories/", text=text)

    def search(self, query, limit):
        return self._post(self._path, query=query, limit=limit)

    def _post(self, path, **body):
        if time.monotonic() - self._last_used > 2:  # The server closes idle connections.
            self._connection.close()
            self._connection.connect()
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        began = time.perf_counter()
        self._connection.request("POST", f"/api/v1/{path}", json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = json.loads(response.read())
        seconds = time.perf_counter() - began
        if response.status not in (200, 201):
            raise RuntimeError(f"{path} answered {response.status}: {answer}")
        self._last_used = time.monotonic()
        return answer, seconds


def repeated(items):
    """The items without end, numbered after the first round so that no two are the same."""
    for number, item in enumerate(cycle(items)):
        yield item if number < len(items) else replace(item, text=f"{item.text} ({number})")


def median(timed):
    return statistics.median(seconds for _, seconds in timed)


def ms(timed):
    return f"{median(timed) * 1000:.1f}"


def in_turns(systems, inputs, call):
    timed = {system: [] for system in systems}
    for start in range(0, len(inputs), TURN):
        for system in systems:
            timed[system] += [call(system, given) for given in inputs[start : start + TURN]]
    return timed


def time_memories(server, peers, size, items, questions):
    texts = (item.text for item in repeated(items))
    for peer in peers:
        peer.empty()
    with closing(Buzzsite(server, f"memories-{size}")) as ours:
        systems = [ours, *peers]
        saves = in_turns(systems, list(islice(texts, size)), lambda one, text: one.add(text))
        server.settle(timeout=3600)
        first = in_turns(systems, [next(questions)], search)
        warm = in_turns(systems, list(islice(questions, SAMPLES)), search)
        after_saves = []
        for question in islice(questions, SAMPLES):
            ours.add(next(texts))
            after_saves.append(search(ours, question))
    for system in systems:
        times = (saves[system][-SAMPLES:], first[system], warm[system])
        after = ms(after_saves) if system is ours else ""
        ratios = [] if system is ours else [ratio(each, system, ours) for each in (saves, warm)]
        print_row(f"{size:,}", system.name, *map(ms, times), after, *(ratios or ["", ""]))


def ratio(timed, peer, ours):
    theirs, own = (median(timed[system][-SAMPLES:]) for system in (peer, ours))
    return f"{theirs / own:.2f}×"


def time_messages(server, size, items, questions):
    owner = f"messages-{size}"
    load_messages(server, list(islice(repeated(items), size)), owner)
    with closing(Buzzsite(server, owner, "messages/search/")) as ours:
        first, *warm = (search(ours, question) for question in islice(questions, 1 + SAMPLES))
    print_row(f"{size:,}", ours.name, "", ms([first]), ms(warm), "", "", "")


def search(system, question):
    return system.search(question, TOP)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--mem0", metavar="PYTHON", help="the interpreter that has mem0 installed")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000, 10_000])
    parser.add_argument("--messages", action="store_true")
    options = parser.parse_args()
    facts, messages = locomo(options.locomo)
    items = [item for case in (messages if options.messages else facts) for item in case.items]
    asked = [question for case in facts for question in case.questions]
    questions = (question.text for question in repeated(asked))

    times = ("Save", "First search", "Search", "Search after a save")
    print_row("Size", "Median, ms", *times, "Our save is faster", "Our search is faster")
    print_row(*["---"] * 8)
    with ExitStack() as stack:
        server = stack.enter_context(
            Server(stack.enter_context(tempfile.TemporaryDirectory()), UNLIMITED)
        )
        wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        peers = [stack.enter_context(Mem0(options.mem0, mode)) for mode in MODES if options.mem0]
        for size in options.sizes:
            if options.messages:
                time_messages(server, size, items, questions)
            else:
                compared = peers if size <= LARGEST_FOR_MEM0 else []
                time_memories(server, compared, size, items, questions)


if __name__ == "__main__":
    main()
