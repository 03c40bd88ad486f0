"""How much the OpenAI-compatible endpoint adds to the first token, with 200 memories.

Run: python -m benchmarks.first_token [--samples 100] [--postgres]
It streams from a scripted model on loopback, directly and through Buzzsite by turns.
"""

import argparse
import http.client
import json
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from itertools import cycle, islice

import psutil

from benchmarks.recall_quality import print_row
from tests.support.scripted_model import Reply, ScriptedModel
from tests.support.server import Server, wait_until
from tests.support.services import Postgres

MEMORIES = 200
PREFERENCES = 20
WARM_UP = 5
# A conversation that is resent starts anew after this many turns.
TURNS = 20
SUBJECTS = ("billing", "search", "login", "reports", "exports", "alerts", "invoices", "uploads")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--postgres", action="store_true", help="start one, and compare it")
    options = parser.parse_args()
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        stacks = [Stack(stack, "SQLite", model, {})]
        if options.postgres:
            url = stack.enter_context(Postgres()).url
            stacks.append(Stack(stack, "PostgreSQL", model, {"BUZZSITE_DATABASE_URL": url}))
        print_row("Client", "Database", "Added, median", "Against SQLite", "95th percentile",
                  "Least", "Web process's CPU", "Queries", "In a chat's first turn")  # fmt: skip
        print_row(*["---"] * 9)
        for client, resends in (("Sends its last message", False), ("Resends its history", True)):
            # In turns, so that a busy moment on the machine costs them alike.
            rounds = zip(*(each.turns(resends=resends) for each in stacks), strict=True)
            timed = list(zip(*islice(rounds, WARM_UP, WARM_UP + options.samples), strict=True))
            base = statistics.median(added for added, _ in timed[0])
            for each, figures in zip(stacks, timed, strict=True):
                added, cpu = zip(*figures, strict=True)
                median = statistics.median(added)
                others = statistics.quantiles(added, n=20)[-1], min(added), statistics.mean(cpu)
                times = ms(median), f"{median / base:.2f}×", *map(ms, others)
                print_row(client, each.name, *times, *each.queries(resends=resends))


def ms(seconds):
    return f"{1000 * seconds:.1f} ms"


class Stack:
    """A server on one database, with its memories."""

    def __init__(self, stack, name, model, env):
        self.name, self.model = name, model
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        self.server = stack.enter_context(
            Server(folder, {"BUZZSITE_MODEL_BASE_URL": model.url, **env})
        )
        self.token = self.server.token("owner", "assistant")
        wait_until(lambda: self.server.health()["semantic"], "the embedder")
        fill(self.server.client(self.token))
        self.through, self.direct = (
            stack.enter_context(closing(http.client.HTTPConnection(address, timeout=120)))
            for address in (self.server.url.split("/")[2], model.url.split("/")[2])
        )

    def turns(self, *, resends):
        """For each, the time that was added and the web process's CPU time."""
        web, messages = psutil.Process(*self.server.pids("web")), []
        self.through.close()  # It may have been idle for too long.
        for number, asked in enumerate(questions(1000 * resends)):
            messages = messages if resends and number % TURNS else []
            messages.append({"role": "user", "content": asked})
            self.server.settle()  # As between a person's turns.
            chat = None if resends else "one"
            waited, spent = first_token(self.through, self.token, messages, self.model, web, chat)
            assert "<relevant_memories>" in str(self.model.requests["chat"][-1]["messages"])
            waited -= first_token(self.direct, "none", messages, self.model, web)[0]
            messages.append({"role": "assistant", "content": "OK."})
            self.server.settle()
            yield waited, spent

    def queries(self, *, resends):
        call = f"print(*it.count_queries({self.token!r}, resends={resends}))"
        code = f"import benchmarks.first_token as it; {call}"
        return self.server.run("shell", "--no-imports", "--command", code).stdout.split()


def questions(first):
    for number, subject in enumerate(cycle(SUBJECTS), first):
        yield f"Which port does {subject} use, for ticket {number}?"


def count_queries(token, *, resends):
    """In a later turn, and in a new chat's first. It runs in the server's own shell."""
    from sessions_app.actions.embedding import embed_batch
    from tests.support.turns import Conversation

    asked, counts = questions(5000 + 1000 * resends), []
    for _ in range(2):  # The first chat loads the indexes.
        conversation, counts = Conversation(token, resends=resends), []
        for question in islice(asked, TURNS):
            conversation.ask(question)
            counts.append(len(conversation.queries))
            embed_batch(skip=set())  # As the worker does between turns.
    return statistics.median_high(counts[1:]), counts[0]


def fill(api):
    for number, subject in enumerate(islice(cycle(SUBJECTS), MEMORIES)):
        if number < PREFERENCES:
            memory = {"text": f"I like {subject} chart {number} kept short.", "kind": "preference"}
        else:
            memory = {"text": f"Service {number} handles {subject}, on port {8000 + number}."}
        api.post("memories/", json=memory).raise_for_status()


def first_token(connection, token, messages, model, web, chat=None):
    """The time until it, and the web process's CPU time. The model holds back the rest."""
    model.says(reply := Reply("OK.", hold=threading.Event()))
    body = json.dumps({"model": "scripted", "stream": True, "messages": messages}).encode()
    headers = {"Authorization": f"Bearer {token}"} | ({"X-Buzzsite-Thread": chat} if chat else {})
    cpu_before, started = sum(web.cpu_times()[:2]), time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, headers)
    response = connection.getresponse()
    first = response.readline()
    figures = time.perf_counter() - started, sum(web.cpu_times()[:2]) - cpu_before
    reply.hold.set()
    assert b'"content": "OK."' in first, first
    response.read()
    return figures


if __name__ == "__main__":
    main()
