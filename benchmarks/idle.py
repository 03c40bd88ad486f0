"""How quickly `buzzsite serve` starts, and what it costs while nothing happens.

Run: python -m benchmarks.idle [--seconds 60] [--starts 5]
"""

import argparse
import statistics
import tempfile
import time

import psutil

from tests.support.server import Server, wait_until

MB = 1_000_000


def timed_restart(server):
    """Seconds from launching the command to the first answer from /healthz."""
    server.stop()
    began = time.perf_counter()
    server.launch()
    wait_until(server.health, "/healthz")
    return time.perf_counter() - began


def use_every_part(server):
    """Load all that a server in use has loaded: an untouched one would look smaller."""
    api = server.client(server.token("owner", "assistant"))

    def post(path, **body):
        return api.post(path, json=body).raise_for_status().json()

    for number in range(150):
        post("memories/", text=f"Customer {number} is billed on day {number % 28 + 1}.")
    session = post("sessions/", channel=post("channels/", name="general", kind="channel")["id"])
    said = {"role": "user", "content": "I moved to Lisbon last March, and I prefer short answers."}
    post(f"sessions/{session['id']}/messages/", messages=[said])
    server.settle()
    post("memories/search/", query="When is customer 7 billed?")
    post(f"sessions/{session['id']}/context/")


def cpu_seconds(process):
    times = process.cpu_times()
    return times.user + times.system


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60, help="how long to watch it idle")
    parser.add_argument("--starts", type=int, default=5, help="how many warm starts to time")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        starts = [timed_restart(server) for _ in range(options.starts)]
        use_every_part(server)
        print(f"Embedder loaded: {server.health()['semantic']}")
        print(f"Warm start: median {statistics.median(starts):.1f} s, slowest {max(starts):.1f} s")

        processes = {
            "supervisor": psutil.Process(server.process.pid),
            "web": psutil.Process(*server.pids("web")),
            "worker and beat": psutil.Process(*server.pids("worker")),
        }
        time.sleep(5)
        before = {name: cpu_seconds(process) for name, process in processes.items()}
        time.sleep(options.seconds)
        rows = {
            name: (process.memory_info().rss, cpu_seconds(process) - before[name])
            for name, process in processes.items()
        }
    rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    for name, (rss, cpu) in rows.items():
        print(f"{name:16}{rss / MB:5.0f} MB RSS {cpu / options.seconds:7.2%} of a core")


if __name__ == "__main__":
    main()
