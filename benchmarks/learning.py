"""What a server with no language model learns from real messages and from long, messy stories.

Run: python -m benchmarks.learning [--requests FILE.json.gz] [--prefeval FILE.json] [--checkout DIR]

Everything goes through the REST API, so that another release can be measured the same way.
"""

import argparse
import gzip
import json
import sys
import tempfile
from collections import Counter
from datetime import datetime
from itertools import groupby
from pathlib import Path

from benchmarks.labelled import DATA, preferences, sections
from benchmarks.recall_quality import print_row
from tests.support.server import BUZZSITE, Server, wait_until

HELD_OUT = ("second", "third", "fourth", "fifth", "sixth", "seventh")


class Person:
    """One end user, with a notebook of their own."""

    def __init__(self, client, user_id):
        self.client, self.user_id, self.sessions = client, user_id, {}

    def post(self, path, **body):
        reply = self.client.post(path, json=body, params={"user_id": self.user_id})
        return reply.raise_for_status().json()

    def get(self, path, **query):
        page = self.client.get(path, params={"user_id": self.user_id, **query})
        while page:
            body = page.raise_for_status().json()
            yield from body["results"]
            page = body.get("next") and self.client.get(body["next"])

    def says(self, messages, channel="chat"):
        if channel not in self.sessions:
            opened = self.post("channels/", name=channel, kind="dm")
            self.sessions[channel] = self.post("sessions/", channel=opened["id"])["id"]
        self.post(f"sessions/{self.sessions[channel]}/messages/", messages=messages)

    def memories(self, state="active"):
        return list(self.get("memories/", state=state))


def states(text, fact):
    return all(any(word.lower() in text.lower() for word in group) for group in fact["words"])


def score(story, person, *, show):
    active = person.memories()
    current = [memory for memory in active if not memory.get("outdated_by")]
    revised = [memory["id"] for memory in active if memory["version"] > 1]
    earlier = [old["text"] for id in revised for old in person.get(f"memories/{id}/history/")]
    found = []
    for fact in story["facts"]:
        holders = [memory for memory in current if states(memory["text"], fact)]
        if fact["until"] is not None:
            # What ends a fact often names it too, so only an older memory is stale.
            ended = datetime.fromisoformat(story["messages"][fact["until"]]["at"])
            is_stale = any(datetime.fromisoformat(m["observed_at"]) < ended for m in holders)
            found.append(("stale" if is_stale else "gone", fact["fact"]))
        elif holders:
            found.append(("kept", fact["fact"]))
        elif any(states(memory["text"], fact) for memory in active):
            found.append(("marked", fact["fact"]))
        else:
            was_known = any(states(text, fact) for text in earlier)
            found.append(("overwritten" if was_known else "missed", fact["fact"]))
    texts = (memory["text"] for memory in current)
    found += [("other", text) for text in texts if not any(states(text, f) for f in story["facts"])]
    for result, text in sorted(found) if show else ():
        print(result, text, file=sys.stderr)
    return Counter(result for result, _ in found)


def measure_stories(server, client, names):
    total = Counter()
    for name in names:
        story = json.loads((DATA / "stories" / f"{name}.json").read_text("utf-8"))
        person = Person(client, name)
        for channel, run in groupby(story["messages"], key=lambda message: message["channel"]):
            said = [
                {"role": m["role"], "content": m["content"], "created_at": m["at"]} for m in run
            ]
            person.says(said, channel)
            server.settle(timeout=600)
        total += score(story, person, show=name not in HELD_OUT)
    kept, stale = total["kept"], total["stale"]
    true = kept + total["marked"] + total["overwritten"] + total["missed"]
    print_row("Facts of the stories kept", f"{kept} of {true} ({kept / true:.0%})")
    print_row("Stale facts still current", f"{stale} of {stale + total['gone']}")
    print_row("True memories overwritten", str(total["overwritten"]))
    print_row("True memories marked as outdated", str(total["marked"]))
    print_row("Current memories that state no listed fact", str(total["other"]))


def measure_near_misses(server, client, name):
    """What a second message does to the memory of a first. A first that taught none is left out."""
    for label, pairs in sections(f"near_misses_{name}").items():
        people = [Person(client, f"{label}-{number}") for number in range(len(pairs))]
        states = []
        for messages in zip(*pairs, strict=True):
            for person, text in zip(people, messages, strict=True):
                person.says([{"role": "user", "content": text}])
            server.settle(timeout=600)
            states.append([person.memories() for person in people])
        fates = [fate(before, after) for before, after in zip(*states, strict=True)]
        for result, pair in sorted(zip(fates, pairs, strict=True)) if name == "development" else ():
            print(label, result, " || ".join(pair), file=sys.stderr)
        count = Counter(fates)
        shares = ", ".join(f"{count[each]} {each}" for each in ("revised", "marked", "current"))
        print_row(f"Of {len(pairs) - count['unlearned']} memories that are {label}", shares)


def fate(before, after):
    now = {memory["text"]: memory for memory in after}
    if not before:
        return "unlearned"
    if any(memory["text"] not in now for memory in before):
        return "revised"
    return "marked" if any(now[m["text"]].get("outdated_by") for m in before) else "current"


def measure_requests(server, client, path):
    chats = json.loads(gzip.decompress(path.read_bytes()))
    people = [Person(client, chat["id"]) for chat in chats]
    for person, chat in zip(people, chats, strict=True):
        person.says([message for message in chat["messages"] if message["content"].strip()])
    server.settle(timeout=600)
    active, pending = (sum(len(p.memories(s)) for p in people) for s in ("active", "pending"))
    print_row("Kept from the real messages, active and pending", f"{active} and {pending}")


def measure_preferences(server, client, path):
    said = [text for text, _ in preferences(path, held_out=True)]
    people = [Person(client, f"preference-{number}") for number in range(len(said))]
    for person, text in zip(people, said, strict=True):
        person.says([{"role": "user", "content": text}])
    server.settle(timeout=600)
    active = [bool(person.memories()) for person in people]
    waiting = sum(bool(p.memories("pending")) for p, a in zip(people, active, strict=True) if not a)
    shares = f"{(sum(active) + waiting) / len(said):.1%} ({sum(active) / len(said):.1%})"
    print_row("PrefEval's explicit preferences (without review)", shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=Path, help="chats, each with an `id` and `messages`")
    parser.add_argument("--prefeval", type=Path, help="a list of preference and question pairs")
    parser.add_argument("--stories", nargs="*", default=HELD_OUT, help="`first` lists its errors")
    parser.add_argument("--near-misses", choices=("development", "held_out"))
    parser.add_argument("--checkout", type=Path, help="the source of another release")
    parser.add_argument("--no-embeddings", action="store_true")
    options = parser.parse_args()
    command = (sys.executable, options.checkout / "manage.py") if options.checkout else BUZZSITE
    env = {"BUZZSITE_RATE_LIMIT": 0}
    env |= {"BUZZSITE_EMBEDDING_MODEL": "none"} if options.no_embeddings else {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, env, command=command, cwd=options.checkout) as server,
    ):
        if not options.no_embeddings:
            wait_until(lambda: server.health().get("semantic"), "the embedding model", timeout=300)
        client = server.client(server.token("owner", "assistant"))
        if options.requests:
            measure_requests(server, client, options.requests)
        if options.stories:
            measure_stories(server, client, options.stories)
        if options.near_misses:
            measure_near_misses(server, client, options.near_misses)
        if options.prefeval:
            measure_preferences(server, client, options.prefeval)


if __name__ == "__main__":
    main()
