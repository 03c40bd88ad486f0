"""How long Find everywhere and Try a question take, and how many queries they make.

Run: python -m benchmarks.finding [--memories 10000] [--messages 50000] [--samples 7]
It calls the views in process, on a new SQLite database. Find reads no vectors, so none are made,
and Try a question recalls by keywords alone.
"""

import argparse
import os
import random
import secrets
import statistics
import tempfile
import time

import django
from django.core.management import call_command

from benchmarks.importing import invent

CHANNELS = 50
# One message in four holds such characters, which take longer to compare.
FLOURISH = " It’s the café on Müllerstraße — thanks 🙂"
RARE = "Quillon"


def fill(owner, memories, messages):
    from django.db import transaction

    from memories.access import OPERATOR
    from memories.actions.agents import create_agent
    from memories.actions.channels import open_channel
    from memories.actions.notebooks import open_notebook
    from memories.models import Memory
    from sessions_app.actions.sessions import open_session
    from sessions_app.models import Message

    chance = random.Random(0)
    agent = create_agent(actor=OPERATOR, owner=owner, name="scribe")
    notebook = open_notebook(actor=OPERATOR, agent=agent)
    texts = [record["memory"] for record in invent(memories)]
    rows = [Memory(notebook=notebook, account=notebook.account) for _ in texts]
    for memory, text in zip(rows, [f"{RARE} audits us.", *texts[1:]], strict=True):
        memory.set_text(text)
        memory.key, memory.topics, memory.metadata = "", ["work"], {}
    Memory.objects.bulk_create(rows)
    sizes = []
    for number in range(CHANNELS):
        channel, _ = open_channel(actor=OPERATOR, notebook=notebook, name=f"room {number}")
        session, _ = open_session(actor=OPERATOR, notebook=notebook, channel=channel)
        place = {"channel": channel, "session": session, "notebook": notebook, "agent": agent}
        said = []
        for at in range(1, messages // CHANNELS + 1):
            role, sentences = ("user", 2) if at % 2 else ("assistant", 8)
            text = " ".join(chance.sample(texts, sentences)) + FLOURISH * (at % 4 == 0)
            message = Message(
                **place, role=role, position=at, run=at - (at + 1) % 2, in_history=True, changed=1
            )
            message.content, message.details = text, {}
            message.holds_credential = False  # As the worker leaves it.
            # As large as real vectors, since the database must read past them.
            message.sealed_vector = bytes(768 * (len(text) // 300 + 1))
            said.append(message)
            sizes.append(len(text))
        with transaction.atomic():
            Message.objects.bulk_create(said)
            channel.next_revision()
    return channel, statistics.mean(sizes)


def measure(name, memories, messages, samples):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from memories.models import Owner

    owner = Owner.objects.create_user(name, memory_cap=memories)
    channel, size = fill(owner, memories, messages)
    client = Client(headers={"Host": "localhost"})
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    print(f"{memories:,} memories, {messages:,} messages of {size:.0f} characters on average")
    question = {"text": "When is the quarterly vendor meeting?", "channel": channel.pk}
    for label, path, fields, expected in (
        ("Find, one hit", "/find/", {"q": RARE}, "Found in 1 place."),
        ("Find, a common word", "/find/", {"q": "vendor"}, "<mark>"),
        ("Find, a phrase", "/find/", {"q": '"cafe on mullerstrasse"'}, "<mark>"),
        ("Try a question", "/try/", question, "word for word"),
    ):
        if expected not in client.post(path, fields).text:
            raise RuntimeError(f"“{label}” does not show what it should.")
        clock, cpu = [], []
        for _ in range(samples):
            began = time.perf_counter(), time.process_time()
            with CaptureQueriesContext(connection) as queries:
                client.post(path, fields)
            clock.append(time.perf_counter() - began[0])
            cpu.append(time.process_time() - began[1])
        times = "".join(f"{statistics.median(each) * 1000:8.0f}" for each in (clock, cpu))
        print(f"  {label:22}{times}{len(queries):9}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--samples", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "buzzsite.settings",
            "BUZZSITE_DATA_DIR": folder,
            "BUZZSITE_DATABASE_URL": f"sqlite:///{folder}/benchmark.sqlite3",
            "BUZZSITE_EMBEDDING_MODEL": "none",
            "BUZZSITE_MASTER_KEY": secrets.token_urlsafe(32),
        }
        django.setup()
        call_command("migrate", verbosity=0)
        print(f"{'Median, ms':24}{'clock':>8}{'CPU':>8}{'queries':>9}")
        measure("small", 200, 1000, options.samples)
        measure("large", options.memories, options.messages, options.samples)


if __name__ == "__main__":
    main()
