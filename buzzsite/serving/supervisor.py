"""Keeps the web, worker and beat processes running until it is told to stop.

It uses the standard library alone. `serve` replaces itself with this program once the
installation is ready, so no idle copy of Django stays in memory.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

GRACE_SECONDS = 8  # Under the ten seconds that Docker allows before it kills.
FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 30
STABLE_SECONDS = 10  # A child that ran this long was not failing to start.
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

# Without these, each of a process's many threads gets a heap and a pool of BLAS threads.
LEAN_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the current folder off the import path.
    return [sys.executable, "-P", "-m", f"buzzsite.serving.{module}", *arguments]


def restart_delay(previous: float, *, ran_for: float) -> float:
    if ran_for >= STABLE_SECONDS:
        return FIRST_DELAY_SECONDS
    return min(max(previous * 2, FIRST_DELAY_SECONDS), LONGEST_DELAY_SECONDS)


@dataclass
class Child:
    role: str
    listener: int | None = None
    process: subprocess.Popen[bytes] | None = None
    starts_at: float = 0
    delay: float = 0

    def tend(self) -> None:
        now = time.monotonic()
        if self.process is None:
            if now >= self.starts_at:
                self._start()
                self.starts_at = now
        elif (status := self.process.poll()) is not None:
            self.process.communicate()  # Closes our end of its pipe.
            self.process = None
            self.delay = restart_delay(self.delay, ran_for=now - self.starts_at)
            self.starts_at = now + self.delay
            how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            print(
                f"The {self.role} process {how}. Restarting in {self.delay:g} s.", file=sys.stderr
            )

    def _start(self) -> None:
        descriptors = [] if self.listener is None else [self.listener]
        self.process = subprocess.Popen(
            python_command("child", self.role, *map(str, descriptors)),
            stdin=subprocess.PIPE,  # Never written to: it closes when we die, however we die.
            pass_fds=descriptors,
        )


def supervise(children: list[Child]) -> None:
    stops: list[int] = []
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
            signal.signal(number, lambda received, _frame: stops.append(received))
    try:
        while not stops:
            for child in children:
                child.tend()
            time.sleep(0.2)
    finally:
        stop([child.process for child in children if child.process])


def stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def become_supervisor(roles: list[str], *, listener: int | None) -> NoReturn:
    """Replace this process, keeping its id, with a supervisor of one child for each role."""
    command = python_command("supervisor", *roles)
    if listener is not None:
        os.set_inheritable(listener, True)
        command.append(f"--listener={listener}")
    # The children must run this very copy, which under manage.py may not be an installed one.
    import_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    environment = {
        **LEAN_ENVIRONMENT,
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, import_path)),
    }
    sys.stdout.flush()
    sys.stderr.flush()
    os.execve(sys.executable, command, environment)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("roles", nargs="+")
    parser.add_argument("--listener", type=int, help="the socket that the web processes share")
    options = parser.parse_args()
    supervise([Child(role, options.listener if role == "web" else None) for role in options.roles])


if __name__ == "__main__":
    main()
