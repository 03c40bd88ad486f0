"""A real `buzzsite serve` on a free port, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

BUZZSITE = (sys.executable, str(Path(__file__).parents[2] / "manage.py"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, timeout=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}.")
        time.sleep(0.05)
    return value


class Server:
    """Use it in a `with` block. It sees no BUZZSITE_ setting of the caller's but those in `env`.

    `only` starts one part, as `serve --only` does. `command` is the program to run, and `cwd` the
    folder to run it in.
    """

    def __init__(self, data_dir, env=None, workers=1, *, only=None, command=BUZZSITE, cwd=None):
        self.data_dir = Path(data_dir)
        self.env = dict(env or {})
        self.workers = workers
        self.only = only
        self.command = command
        self.cwd = cwd
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._log_folder = tempfile.TemporaryDirectory(prefix="buzzsite-log-")
        self.log_path = Path(self._log_folder.name, "serve.log")
        self.log_path.touch()
        self._clients = []

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        for client in self._clients:
            client.close()
        self.stop()

    @property
    def log(self):
        """Everything that `serve` has printed, across restarts."""
        return self.log_path.read_text(errors="replace")

    def launch(self):
        """Start without waiting."""
        arguments = ["serve", f"--port={self.port}", f"--workers={self.workers}"]
        if self.only:
            arguments.append(f"--only={self.only}")
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *arguments],
                env=self._environment(),
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def start(self):
        """Start, and wait until /healthz answers and, if all parts run, reports a live worker."""
        restarts = self.log.count("Restarting in")
        self.launch()
        try:
            wait_until(lambda: self._is_ready(restarts), "the server to start", timeout=90)
        except BaseException as error:
            self.stop()
            error.add_note(self.log)
            raise
        return self

    def stop(self):
        """Send SIGTERM, wait, and return the exit status."""
        if self.process is None:
            return None
        self.process.terminate()
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def restart(self):
        self.stop()
        return self.start()

    def run(self, *arguments, check=True, input=None, timeout=120):
        """Run another command on the same data, and return the CompletedProcess, as text."""
        result = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self._environment(),
            cwd=self.cwd,
            input=input or "",
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        if check and result.returncode:
            raise RuntimeError(f"{arguments} exited with {result.returncode}:\n{result.stderr}")
        return result

    def token(self, owner, agent=None, user_id=None):
        """A new token, making the owner and the agent if they are missing."""
        arguments = ["token", "--create", f"--owner={owner}"]
        if agent is not None:
            arguments.append(f"--agent={agent}")
        if user_id is not None:
            arguments.append(f"--user-id={user_id}")
        return self.run(*arguments).stdout.strip()

    def client(self, token):
        client = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            trust_env=False,
        )
        self._clients.append(client)
        return client

    def health(self):
        """The answer of /healthz, or {} while nothing answers."""
        try:
            # There is no TLS here, and loading the certificates would cost more than the call.
            response = httpx.get(f"{self.url}/healthz", trust_env=False, verify=False)
        except httpx.TransportError:
            return {}
        return response.raise_for_status().json()

    def settle(self, timeout=60):
        """Wait until everything is embedded and learned from."""
        wait_until(lambda: self.health().get("backlog") == 0, "an empty backlog", timeout)

    def pids(self, role=None):
        """The ids of the live child processes: all, or those of "web", "worker" or "beat"."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                _, is_child, arguments = " ".join(child.cmdline()).partition("serving.child ")
                if is_child and (role is None or role in arguments):
                    found.append(child.pid)
        return found

    def _is_ready(self, earlier_restarts):
        if self.process.poll() is not None:
            raise RuntimeError(f"The server exited with {self.process.returncode}.")
        if self.log.count("Restarting in") > earlier_restarts:
            raise RuntimeError("A child of the server failed to start.")
        if self.only in ("worker", "beat"):
            return self.pids()
        health = self.health()
        return health and (self.only == "web" or health["worker"])

    def _environment(self):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BUZZSITE_")}
        # Or each of the many processes would compile the whole project anew.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        inherited["BUZZSITE_LEARN_INTERVAL"] = "0"  # Or every test would wait for a batch.
        settings = {name: str(value) for name, value in self.env.items()}
        return {**inherited, "BUZZSITE_DATA_DIR": str(self.data_dir), **settings}
