"""Times `buzzsite import` on an invented ChatGPT export: python -m benchmarks.chat_import

The ZIP holds 300 MB of chats and 1 GB of pictures, times --scale, after a quarter of that. Each
run has a new SQLite database and a running server, through which another account keeps saving.
"""

import argparse
import json
import random
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import accumulate, count
from pathlib import Path
from uuid import UUID

from benchmarks.importing import WHO, WORDS, run
from tests.support.server import Server

CHAT_BYTES, PICTURE_BYTES, ONE_PICTURE = 300e6, 1e9, 500_000
PAST_THE_LIMIT = 2**30 + 1
COMMON = "the I to a and of is it you in that for not my with can this keep what don't".split()  # noqa: SIM905
WORDS_IN = {"user": 30, "assistant": 220}


class Chats:
    """Words are drawn by Zipf's law, so that they compress about as prose does."""

    def __init__(self):
        self.chance = chance = random.Random(0)
        letters = "eeetttaaooiinnsshrdlucmfwypgb"
        rare = ("".join(chance.choices(letters, k=chance.randint(3, 10))) for _ in range(30_000))
        self.words = [*COMMON, *WORDS, *rare]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.messages = 0

    def text(self, length):
        words = self.chance.choices(self.words, cum_weights=self.weights, k=length)
        return " ".join(" ".join(words[at : at + 14]) + "." for at in range(0, length, 14))

    def id(self):
        return str(UUID(int=self.chance.getrandbits(128)))

    def chat(self, number):
        began, mapping, last = 1.7e9 + 3600 * number, {}, None
        for turn, role in enumerate([*WORDS_IN] * self.chance.randint(1, 20)):
            text = self.text(self.chance.randint(1, 2 * WORDS_IN[role]))
            message = {
                "id": (id := self.id()),
                "author": {"role": role, "name": None, "metadata": {}},
                "create_time": began + 30 * turn,
                "content": {"content_type": "text", "parts": [text]},
                "status": "finished_successfully",
                "metadata": {"request_id": self.id(), "parent_id": last},
                "recipient": "all",
            }
            mapping[id] = {"id": id, "message": message, "parent": last, "children": []}
            last = id
        self.messages += len(mapping)
        about = {"conversation_id": self.id(), "title": self.text(4), "create_time": began}
        return json.dumps({**about, "mapping": mapping, "current_node": last}).encode()


def write_export(path, scale):
    """Return how many messages it holds."""
    chats, size = Chats(), 0
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("conversations.json", "w", force_zip64=True) as file:
            for number in count():
                size += file.write((b"," if number else b"[") + chats.chat(number))
                if size >= CHAT_BYTES * scale:
                    break
            file.write(b"]")
        picture = b"\x89PNG" + chats.chance.randbytes(ONE_PICTURE)
        for number in range(int(PICTURE_BYTES * scale / ONE_PICTURE)):
            archive.writestr(f"file-{number}.png", picture, zipfile.ZIP_STORED)
    return chats.messages


def keep_saving(api, stop):
    """Return the seconds that each save took. One that fails ends the benchmark."""
    seconds = []
    while not stop.wait(0.1):
        started = time.perf_counter()
        api.post("memories/", json={"text": f"Note {len(seconds)}."}).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return seconds


def stored_messages(server):
    with closing(sqlite3.connect(server.data_dir / "db.sqlite3")) as database:
        return database.execute("SELECT COUNT(*) FROM sessions_app_message").fetchone()[0]


def spoiled(export, folder):
    """Each bad file, with what its refusal must say. The export itself goes last, and is cut."""
    with zipfile.ZipFile(export) as archive:
        name = archive.extract("conversations.json", folder)
    with Path(name).open("r+b") as file:
        file.truncate(Path(name).stat().st_size * 9 // 10)
        yield "JSON cut short", name, "cut off"
        file.truncate(PAST_THE_LIMIT)
        yield "JSON past the limit", name, "limited to"
    with export.open("r+b") as file:
        file.truncate(export.stat().st_size * 9 // 10)
    yield "ZIP cut short", export, "cut off"


def time_refusals(export, folder):
    server = Server(folder / "refusing")
    server.token("ada", "scribe")
    for what, source, cause in spoiled(export, folder):
        started = time.perf_counter()
        result = server.run("import", source, *WHO, check=False)
        if cause not in result.stderr or stored_messages(server):
            sys.exit(f"{what} was not refused: {result.stdout}{result.stderr}")
        print(f"{what}: refused in {time.perf_counter() - started:.1f} s, with nothing stored")


def time_import(export, messages, folder):
    with Server(folder / "data") as server, ThreadPoolExecutor(1) as pool:
        server.token("ada", "scribe")
        (folder / "one.txt").write_text("Rows.")
        *_, floor = run(server.data_dir, "import", folder / "one.txt")
        api, stop = server.client(server.token("bo", "other")), threading.Event()
        api.post("memories/", json={"text": "Warm."}).raise_for_status()
        saves = pool.submit(keep_saving, api, stop)
        try:
            output, wall, cpu, peak = run(server.data_dir, "import", export, "--json")
        finally:
            stop.set()
        if not json.loads(output)["messages"] == messages == stored_messages(server):
            sys.exit(f"Expected {messages} messages: {output[:500]}")
        seconds = saves.result()
    return (
        f"{wall:.1f} s | {cpu:.1f} s | {peak - floor:.0f} MB | {len(seconds):,}, none failed | "
        f"{1000 * statistics.median(seconds):.0f} ms | {1000 * max(seconds):.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    largest = parser.parse_args().scale
    print("| Chats | Messages | Wall | CPU | Extra memory | Others' saves | Median | Slowest |")
    print("|---:" * 8 + "|")
    for scale in (largest / 4, largest):
        with tempfile.TemporaryDirectory() as name:
            folder, export = Path(name), Path(name, "export.zip")
            messages = write_export(export, scale)
            figures = time_import(export, messages, folder)
            print(f"| {CHAT_BYTES * scale / 1e6:.0f} MB | {messages:,} | {figures} |", flush=True)
            if scale == largest:
                print()
                time_refusals(export, folder)


if __name__ == "__main__":
    main()
