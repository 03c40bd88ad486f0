"""How long the Knowledge page takes over HTTP, from a real server.

Run: python -m benchmarks.pages [--sizes 200 10000] [--keywords-only] [--samples 30]
CPU time is the web process's own, and so is steadier than the clock on a busy machine.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import httpx
import psutil

from benchmarks.idle import cpu_seconds
from benchmarks.importing import invent
from tests.support.server import Server, wait_until

PASSWORD = "a benchmark's password"


def fill(server, owner, size):
    server.token(owner, "scribe")
    source = Path(server.data_dir, "invented.json")
    records = [{"text": record["memory"], "app": record["topics"]} for record in invent(size)]
    source.write_text(json.dumps(records))
    server.run("import", source, f"--owner={owner}", "--agent=scribe", "--raise-cap", timeout=600)
    find = f"owner = Owner.objects.get(username={owner!r})"
    server.run("shell", "-c", f"{find}; owner.set_password({PASSWORD!r}); owner.save()")
    server.settle(timeout=1800)


def measure(server, owner, size, samples):
    web = psutil.Process(*server.pids("web"))
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:

        def post(path, headers=None, **fields):
            token = {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
            return client.post(path, data=fields | token, headers=headers)

        def search(words):
            return post("/knowledge/", {"HX-Request": "true"}, q=words)

        client.get("/accounts/login/")
        post("/accounts/login/", username=owner, password=PASSWORD)
        for name, request in {
            "first page": lambda: client.get("/knowledge/"),
            "last page": lambda: client.get("/knowledge/?page=999999"),
            "filtered": lambda: client.get("/knowledge/?agent=scribe&kind=fact&scope=global"),
            "search, half a word": lambda: search("invoi"),
            "search, three words": lambda: search("weekly vendor invoices"),
        }.items():
            page = request().raise_for_status().text
            if 'class="memory"' not in page or f">{size:,}<" not in page:
                raise RuntimeError(f"The {name} does not show {size} memories.")
            cpu, times = cpu_seconds(web), []
            for _ in range(samples):
                times.append(request().raise_for_status().elapsed.total_seconds() * 1000)
            cpu = (cpu_seconds(web) - cpu) * 1000 / samples
            median = statistics.median(times)
            print(f"{size:7,} {name:22}{median:8.0f}{max(times):9.0f}{cpu:6.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 10_000])
    parser.add_argument("--keywords-only", action="store_true", help="skip embedding them all")
    parser.add_argument("--samples", type=int, default=30)
    options = parser.parse_args()
    env = {"BUZZSITE_EMBEDDING_MODEL": "none"} if options.keywords_only else {}
    print(f"{'':30}{'median':>8}{'slowest':>9}{'CPU':>6} (ms)")
    with tempfile.TemporaryDirectory() as folder, Server(folder, env) as server:
        if not options.keywords_only:
            wait_until(lambda: server.health().get("semantic"), "the embedder", timeout=300)
        for size in options.sizes:
            fill(server, f"owner{size}", size)
            measure(server, f"owner{size}", size, options.samples)


if __name__ == "__main__":
    main()
