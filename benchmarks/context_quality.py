"""How often a context holds the answer to a question about a long conversation, beside mem0.

Run: python -m benchmarks.context_quality CONVERSATIONS.json.gz [--mem0 PYTHON] [--every N]

The file is a list of conversations, each with an `id`, its `set`, `messages` as the API takes them,
and `questions`. A question has `needles`: for each place that answers it, the answer's terms
(`keys`) and those said around them (`near`).
"""

import argparse
import gzip
import json
import re
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.learning import Person
from benchmarks.mem0_peer import MODES, Mem0
from benchmarks.recall_quality import print_row
from sessions_app.llm.tokens import BYTES_PER_TOKEN, DEFAULT_BUDGET
from tests.support.server import Server, wait_until

WINDOW = 60
BYTES = int(DEFAULT_BUDGET * BYTES_PER_TOKEN)
# More of mem0's results than ever fit.
MEM0_RESULTS = 200
BATCH = 50


def words_of(text):
    """Numbers whole, and the first five letters of each word, as the needles have them."""
    return [digits or word[:5] for digits, word in re.findall(r"(\d+)|([^\W\d_]+)", text.lower())]


def holds(words, needle):
    """Whether 60 words in a row hold two thirds of its keys and half of the terms near them."""
    keys, near = set(needle["keys"]), set(needle["near"])
    windows = (set(words[at : at + WINDOW]) for at, word in enumerate(words) if word in keys | near)
    return any(
        len(keys & window) >= len(keys) * 2 / 3 and len(near & window) >= len(near) / 2
        for window in windows
    )


def scores(talks, context_for):
    """The mean by set. `context_for(talk)` gives a function from a question to a model's text."""
    by_set = defaultdict(list)
    for talk in talks:
        context = context_for(talk)
        for question in talk["questions"]:
            words = words_of(context(question["question"]))
            by_set[talk["set"]].append(fmean(holds(words, n) for n in question["needles"]))
    return [fmean(by_set[name]) for name in sorted(by_set)]


def post(client, talk, path, **body):
    return client.post(path, json=body, params={"user_id": talk["id"]}).raise_for_status().json()


def session_of(client, talk, name):
    channel = post(client, talk, "channels/", name=name, kind="dm")["id"]
    return f"sessions/{post(client, talk, 'sessions/', channel=channel)['id']}/"


def our_context(client, name, talk):
    session = session_of(client, talk, name)

    def context(question):
        reply = post(client, talk, f"{session}context/", query=question)
        return "\n".join([reply["system"], *(message["content"] for message in reply["history"])])

    return context


def mem0_context(peer, talk):
    """With no model, mem0 keeps the user's messages. They are given best first."""
    peer.empty()
    said = [message["content"] for message in talk["messages"] if message["role"] == "user"]
    texts = {peer.add(text)[0]: text for text in said}

    def context(question):
        found = "\n".join(texts[id] for id in peer.search(question, MEM0_RESULTS)[0])
        return found.encode()[:BYTES].decode(errors="ignore")

    return context


def learned(client, talks):
    """By set. Few facts change in these talks, so many marks would be a fault of the reader."""
    marks = defaultdict(list)
    for talk in talks:
        marks[talk["set"]] += [
            bool(m["outdated_by"]) for m in Person(client, talk["id"]).memories()
        ]
    return [f"{len(marks[name])} and {sum(marks[name])}" for name in sorted(marks)]


def measure_ours(talks):
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, {"BUZZSITE_RATE_LIMIT": 0}) as server,
    ):
        wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        client = server.client(server.token("owner", "assistant"))
        for talk in talks:
            session, messages = session_of(client, talk, "talk"), talk["messages"]
            for at in range(0, len(messages), BATCH):
                post(client, talk, f"{session}messages/", messages=messages[at : at + BATCH])
        server.settle(timeout=3600)
        print_row("Memories, and those marked as outdated", *learned(client, talks))
        print_row("Buzzsite, same chat", *scores(talks, partial(our_context, client, "talk")))
        owner = server.client(server.token("owner"))
        owner.patch("agents/assistant/", json={"recall_history": "everywhere"}).raise_for_status()
        new_chat = scores(talks, partial(our_context, client, "new"))
        print_row("Buzzsite, new chat, `everywhere`", *new_chat)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("conversations", type=Path)
    parser.add_argument("--mem0", metavar="PYTHON", help="the interpreter that has mem0 installed")
    parser.add_argument("--mem0-modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--every", type=int, default=1, help="take only each nth conversation")
    options = parser.parse_args()
    talks = json.loads(gzip.decompress(options.conversations.read_bytes()))[:: options.every]

    sets = sorted({talk["set"] for talk in talks})
    print_row("", *sets)
    print_row(*["---"] * (len(sets) + 1))
    measure_ours(talks)
    for mode in options.mem0_modes if options.mem0 else ():
        with Mem0(options.mem0, mode) as peer:
            print_row(peer.name, *scores(talks, partial(mem0_context, peer)))


if __name__ == "__main__":
    main()
