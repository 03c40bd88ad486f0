"""A client that works through outages, and keeps a ledger of what the server acknowledged."""

import random
import time
import uuid
from itertools import count

import httpx

from tests.faults.calls import Remote

OUTAGE_SECONDS = 180


class Persistent(Remote):
    """Sends a request again, under the same Idempotency-Key, until it gets an answer."""

    resent = 0

    def send(self, method, path, body=None, *, headers=None, **query):
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                response = super().send(method, path, body, headers=headers, **query)
                if response.status_code != 503:
                    return response
            except httpx.TransportError:
                pass
            assert time.monotonic() < deadline, f"{method} {path} was never answered."
            self.resent += 1
            time.sleep(0.1)


class Client:
    """Shares a notebook and a session with others, but only ever changes its own memories."""

    MIX = {"save": 30, "search": 26, "say": 12, "revise": 10, "forget": 9, "context": 8, "teach": 5}

    def __init__(self, api, *, seed):
        self.api, self.chat = api, api.chat()
        self.random = random.Random(seed)
        self.marks = (f"m{seed}x{number}z" for number in count())  # Each is in one text alone.
        self.saved = {}  # By id: every text that it has had.
        self.taught = set()  # The marks of what the worker must learn.
        self.forgotten = []  # Marks too.
        self.said = []  # Each message's id and text.
        self.done = 0

    def work(self, operations):
        for name in self.random.choices(list(self.MIX), list(self.MIX.values()), k=operations):
            needs_one = name in ("revise", "forget")
            getattr(self, "save" if needs_one and not self.saved else name)()
            self.done += 1

    def save(self):
        text = f"I own {next(self.marks)} and a bicycle."
        self.saved[self.api.post("memories/", {"text": text}, expect=201)["id"]] = [text]

    def revise(self):
        pk, text = self.random.choice(list(self.saved)), f"I own {next(self.marks)} and a canoe."
        self.api.patch(f"memories/{pk}/", {"text": text})
        self.saved[pk].append(text)

    def forget(self):
        pk = self.random.choice(list(self.saved))
        if self.random.random() < 0.3:  # Still waiting to be learned from, it must not undo this.
            self.say(self.saved[pk][-1])
        resent = self.api.resent
        status = self.api.send("DELETE", f"memories/{pk}/").status_code
        assert status == 204 or (status == 404 and self.api.resent > resent)
        self.forgotten.extend(text.split()[2] for text in self.saved.pop(pk))

    def say(self, text="Thanks!"):
        self.said.append((self.chat.say(text), text))

    def teach(self):
        mark = next(self.marks)
        result = f'{{"channels": [{{"name": "{mark}", "id": "C0{mark.upper()}0000"}}]}}'
        self.chat.tool("slack_list_channels", result)
        self.taught.add(mark)

    def search(self):
        found = self.api.search(f"bicycle {' '.join(self.forgotten[-3:])}", limit=5)
        self._check_nothing_forgotten_in(" ".join(found))

    def context(self):
        self._check_nothing_forgotten_in(self.chat.prompt(query="What do I own?"))

    def _check_nothing_forgotten_in(self, text):
        assert not [mark for mark in self.forgotten if mark in text]
