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
    parser.add_argument("--postgres", action="store_true", help="start one, and use it")
    options = parser.parse_args()
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        env = {"BUZZSITE_MODEL_BASE_URL": model.url}
        if options.postgres:
            env["BUZZSITE_DATABASE_URL"] = stack.enter_context(Postgres()).url
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(Server(folder, env))
        token = server.token("owner", "assistant")
        wait_until(lambda: server.health()["semantic"], "the embedder")
        fill(server.client(token))
        print("| Client | Added, median | 95th percentile | Least | Web process's CPU |")
        print("|---|---|---|---|---|")
        for name, resends in (("Sends its last message", False), ("Resends its history", True)):
            added, cpu = measure(server, model, token, options.samples, resends=resends)
            figures = (
                statistics.median(added),
                statistics.quantiles(added, n=20)[-1],
                min(added),
                cpu,
            )
            print(f"| {name} | " + " | ".join(f"{1000 * f:.1f} ms" for f in figures) + " |")


def fill(api):
    for number, subject in enumerate(islice(cycle(SUBJECTS), MEMORIES)):
        if number < PREFERENCES:
            memory = {"text": f"I like {subject} chart {number} kept short.", "kind": "preference"}
        else:
            memory = {"text": f"Service {number} handles {subject}, on port {8000 + number}."}
        api.post("memories/", json=memory).raise_for_status()


def measure(server, model, token, samples, *, resends):
    web = psutil.Process(*server.pids("web"))
    added, cpu, messages = [], 0, []
    with (
        closing(http.client.HTTPConnection("127.0.0.1", server.port)) as through,
        closing(http.client.HTTPConnection(model.url.split("/")[2])) as direct,
    ):
        for number, subject in enumerate(islice(cycle(SUBJECTS), WARM_UP + samples)):
            messages = messages if resends and number % TURNS else []
            asked = f"Which port does {subject} use, for ticket {number + 1000 * resends}?"
            messages.append({"role": "user", "content": asked})
            server.settle()  # As between a person's turns.
            chat = None if resends else "one"
            waited, spent = first_token(through, token, messages, model, web, chat)
            waited -= first_token(direct, "none", messages, model, web)[0]
            messages.append({"role": "assistant", "content": "OK."})
            if number >= WARM_UP:
                added.append(waited)
                cpu += spent
    assert "<relevant_memories>" in model.requests["chat"][-2]["messages"][0]["content"]
    return added, cpu / samples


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
