"""Times `buzzsite import` on invented memories: python -m benchmarks.importing [COUNT ...]

Each run is a new process on a new SQLite database, so the times include starting up. Extra memory
is the peak resident size beyond that of the same command importing one memory.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

BUZZSITE = (sys.executable, "-m", "buzzsite")
WHO = ("--owner=ada", "--agent=scribe")
WORDS = [
    "deploy",
    "invoice",
    "garden",
    "report",
    "weekly",
    "client",
    "server",
    "prefers",
    "avoids",
    "morning",
    "train",
    "budget",
    "review",
    "design",
    "coffee",
    "Lisbon",
    "staging",
    "backup",
    "meeting",
    "quarterly",
    "summary",
    "team",
    "schedule",
    "vendor",
    "contract",
]


def invent(count):
    chance = random.Random(0)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    for number in range(count):
        yield {
            "memory": f"Note {number}: {' '.join(chance.choices(WORDS, k=14))}.",
            "created_at": (start + timedelta(minutes=number)).isoformat(),
            "topics": chance.choice(WORDS),
        }


def write(path, count):
    """Streamed, because a child process's peak memory starts from its parent's."""
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, ["memory", "created_at", "topics"])
            table.writeheader()
            table.writerows(invent(count))
            return
        file.write('{"results": [')
        for number, record in enumerate(invent(count)):
            file.write(("," if number else "") + json.dumps(record, indent=2))
        file.write("]}")


def run(folder, *arguments):
    """Return the command's output, wall seconds, CPU seconds and peak megabytes."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("BUZZSITE_")}
    started = time.perf_counter()
    with subprocess.Popen(
        [*BUZZSITE, *map(str, arguments), *WHO],
        env={**inherited, "BUZZSITE_DATA_DIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(process.stderr.read().decode())
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return output, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def measure(count, suffix):
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), Path(name, f"source.{suffix}")
        write(source, count)
        run(folder, "token", "--create")
        for step, expected in (("import", "added"), ("import again", "known")):
            output, *figures = run(folder, "import", source, "--raise-cap", "--json")
            if json.loads(output)[expected] != count:
                sys.exit(f"Expected {count} {expected}: {output[:500]}")
            yield step, *figures
        yield "export", *run(folder, "export", f"--to={folder / f'export.{suffix}'}")[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--format", choices=["json", "csv"], default="json")
    options = parser.parse_args()
    _, wall, cpu, floor = next(measure(1, options.format))
    print(f"Importing one memory: {wall:.1f} s wall, {cpu:.1f} s CPU, {floor:.0f} MB\n")
    print("| Memories | Step | Wall | CPU | Extra memory |\n|---:|---|---:|---:|---:|")
    for count in options.counts:
        for step, wall, cpu, peak in measure(count, options.format):
            print(f"| {count:,} | {step} | {wall:.1f} s | {cpu:.1f} s | {peak - floor:.0f} MB |")


if __name__ == "__main__":
    main()
