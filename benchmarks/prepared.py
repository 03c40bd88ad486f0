"""What compiling queries once saves on each path that users wait for.

Run: python -m benchmarks.prepared [--samples 100] [--each] [--short-way]
The web application runs in this process, and its requests take turns with and without `prepared`.
`--short-way` does the same for REST's way past the streaming bridge and the pages' middleware.
"""

import argparse
import http.client
import json
import os
import statistics
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from itertools import count

import uvicorn

from benchmarks.first_token import SUBJECTS, fill
from benchmarks.recall_quality import print_row
from memories import prepared
from tests.support.scripted_model import Reply, ScriptedModel
from tests.support.server import Server, wait_until

WARM_UP = 3
TURNS = 10  # A conversation that is resent starts anew after this many.


class Switch:
    """Stands in for `prepared`, and runs each query either way."""

    def __init__(self):
        self.on = True
        self.spent, self.unused = Counter(), set()
        self._stand_in("prepared", list)
        self._stand_in("prepared_update", lambda built: built[0].update(**built[1]))

    def _stand_in(self, name, run_plainly):
        real = getattr(prepared, name)

        def decorate(build):
            compiled, label = real(build), f"{build.__module__}.{build.__name__}"
            self.unused.add(label)

            def query(*arguments):
                began = time.thread_time()
                result = compiled(*arguments) if self.on else run_plainly(build(*arguments))
                self.spent[label] += time.thread_time() - began
                return result

            return query

        setattr(prepared, name, decorate)


def take_short_way(on):
    from buzzsite.api.protocol import middleware
    from buzzsite.serving import wsgi

    middleware.REST = wsgi.REST = "/api/v1/" if on else "no path"


class Paths:
    """Each path is a generator: what lies between its two yields is measured."""

    def __init__(self, connection, token, model):
        self.connection, self.token, self.model = connection, token, model
        self.numbers, self.history = count(), []
        channel = self.post("channels/", name="general")["id"]
        self.session = f"sessions/{self.post('sessions/', channel=channel)['id']}"
        self.post("memories/", text="Support listens on port 7000.", for_end_users=True)
        self.post("memories/?user_id=ada", text="My billing port is 7100.")
        self.adas_channel = self.post("channels/?user_id=ada", name="help")["id"]

    def send(self, path, body, **headers):
        headers |= {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self.connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        assert response.status < 300, response.read()
        return response

    def post(self, route, **body):
        return json.load(self.send(f"/api/v1/{route}", body))

    def question(self):
        number = next(self.numbers)
        subject = SUBJECTS[number % len(SUBJECTS)]
        return {"role": "user", "content": f"Which port does {subject} use, for ticket {number}?"}

    def search(self):
        yield
        self.post("memories/search/", query=self.question()["content"])
        yield

    def save(self):
        yield
        key = f"ticket-{next(self.numbers)}"
        self.post("memories/", text=f"The {key} is about the billing service.", key=key)
        yield

    def end_users_search(self):
        yield
        query = self.question()["content"]
        self.post("memories/search/?user_id=ada", query=query, channel=self.adas_channel)
        yield

    def command(self):
        said = {"role": "user", "content": f"Remember that locker {next(self.numbers)} is mine."}
        yield
        self.post(f"{self.session}/messages/", messages=[said])
        yield

    def message_and_context(self):
        yield
        self.post(f"{self.session}/messages/", messages=[self.question()])
        self.post(f"{self.session}/context/")
        yield
        self.post(f"{self.session}/messages/", messages=[{"role": "assistant", "content": "OK."}])

    def resent_turn(self):
        self.history = [*self.history[: len(self.history) % (2 * TURNS)], self.question()]
        yield from self._first_token(self.history)
        self.history.append({"role": "assistant", "content": "OK."})

    def lone_turn(self):
        yield from self._first_token([self.question()], **{"X-Buzzsite-Thread": "one"})

    def _first_token(self, messages, **headers):
        self.model.says(reply := Reply("OK.", hold=threading.Event()))
        yield
        body = {"model": "scripted", "stream": True, "messages": messages}
        response = self.send("/v1/chat/completions", body, **headers)
        response.readline()
        yield
        reply.hold.set()
        response.read()

    def all(self):
        searches = self.search, self.end_users_search
        turns = self.message_and_context, self.resent_turn, self.lone_turn
        return *searches, self.save, *turns, self.command


def measure(path, switch):
    """The CPU time of every thread but this one, which is the client, and of each query."""
    steps = path()
    next(steps)
    switch.spent.clear()
    began = time.process_time() - time.thread_time()
    next(steps)
    figures = time.process_time() - time.thread_time() - began, switch.spent.copy()
    next(steps, None)
    return figures


def compare(path, switch, options):
    totals, saved = defaultdict(list), Counter()
    for number in range(-WARM_UP, options.samples):
        for on in (True, False) if number % 2 else (False, True):
            switch.on = on or options.short_way
            take_short_way(on or not options.short_way)
            total, queries = measure(path, switch)
            if number >= 0:
                switch.unused -= queries.keys()
                totals[on].append(1000 * total)
                (saved.subtract if on else saved.update)(queries)
    plain, compiled = (statistics.median(totals[on]) for on in (False, True))
    print_row(path.__name__, f"{plain:.1f}", f"{compiled:.1f}", f"{1 - compiled / plain:.0%}")
    for name, seconds in saved.most_common() if options.each else ():
        print_row(name, "", "", f"{1000 * seconds / options.samples / plain:.1%}")


def serve(stack):
    """The real web application in a thread, beside a real worker."""
    model = stack.enter_context(ScriptedModel())
    env = {"BUZZSITE_MODEL_BASE_URL": model.url, "BUZZSITE_RATE_LIMIT": "1000000"}
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    worker = stack.enter_context(Server(folder, env, only="worker"))
    token = worker.token("owner", "assistant")
    for name in [name for name in os.environ if name.startswith("BUZZSITE_")]:
        del os.environ[name]
    os.environ.update(env, BUZZSITE_DATA_DIR=folder)
    config = uvicorn.Config(
        "buzzsite.asgi:application", port=worker.port, log_level="warning", timeout_keep_alive=75
    )
    web = uvicorn.Server(config)
    thread = threading.Thread(target=web.run)
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, web, "should_exit", True)
    wait_until(lambda: web.started, "the web application")
    fill(api := worker.client(token))
    api.put("core/", json={"text": "I run the billing team."}).raise_for_status()
    connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", worker.port)))
    return Paths(connection, token, model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--each", action="store_true", help="also show each query's share")
    parser.add_argument("--short-way", action="store_true")
    options = parser.parse_args()
    switch = Switch()
    with ExitStack() as stack:
        paths = serve(stack)
        print_row("Path", "Without, ms", "With, ms", "Saved")
        print_row(*["---"] * 4)
        for path in paths.all():
            compare(path, switch, options)
    print("On none of these paths:", *sorted(switch.unused) or ["none"], sep="\n  ")


if __name__ == "__main__":
    main()
