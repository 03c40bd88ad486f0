"""How well search finds facts, messages and preferences, through the REST API, beside mem0.

Run: python -m benchmarks.recall_quality LOCOMO.json PREFEVAL.json [--mem0 PYTHON]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.mem0_peer import MODES, Mem0
from benchmarks.recall_data import TOP, locomo, prefeval, recall
from tests.support.server import Server, wait_until

UNLIMITED = {"BUZZSITE_MEMORY_CAP": 1_000_000, "BUZZSITE_RATE_LIMIT": 0}


def poster(server, owner=None):
    """A function that posts as the agent of this owner, or of a new one."""
    api = server.client(server.token(owner or f"owner-{uuid4().hex[:8]}", "assistant"))
    return lambda path, **body: api.post(path, json=body).raise_for_status().json()


def searcher(post, path):
    return lambda query: [found["id"] for found in post(path, query=query, limit=TOP)["results"]]


def load_memories(server, items):
    post, ids = poster(server), []
    for item in items:
        dated = {"observed_at": item.when.isoformat()} if item.when else {}
        ids.append(post("memories/", text=item.text, **dated)["id"])
    server.settle(timeout=600)
    return ids, searcher(post, "memories/search/")


def load_messages(server, items, owner=None):
    post, ids = poster(server, owner), []
    session = post("sessions/", channel=post("channels/", name="talk", kind="channel")["id"])
    messages = [
        {
            "role": "user",
            "content": item.text,
            "speaker": item.speaker,
            "thread": item.thread,
            "created_at": item.when.isoformat(),
        }
        for item in items
    ]
    for start in range(0, len(messages), 1000):
        batch = messages[start : start + 1000]
        ids += post(f"sessions/{session['id']}/messages/", messages=batch, history=True)["ids"]
    server.settle(timeout=3600)
    return ids, searcher(post, "messages/search/")


def load_mem0(peer, items):
    peer.empty()
    return [peer.add(item.text)[0] for item in items], lambda query: peer.search(query, TOP)[0]


def print_row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("prefeval", type=Path)
    parser.add_argument("--mem0", metavar="PYTHON", help="the interpreter that has mem0 installed")
    options = parser.parse_args()
    facts, messages = locomo(options.locomo)
    preferences = prefeval(options.prefeval)

    print_row("", "Facts, recall@10", "Messages, recall@10", "Preferences, hit@10")
    print_row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as folder, Server(folder, UNLIMITED) as server:
        wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        print_row(
            "Buzzsite",
            recall(facts, partial(load_memories, server)),
            recall(messages, partial(load_messages, server)),
            recall(preferences, partial(load_memories, server)),
        )
    for mode in MODES if options.mem0 else ():
        with Mem0(options.mem0, mode) as peer:
            load = partial(load_mem0, peer)
            print_row(peer.name, recall(facts, load), "", recall(preferences, load))


if __name__ == "__main__":
    main()
