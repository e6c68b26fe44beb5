"""What every benchmark shares."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Rows = list[tuple[str, str]]  # each a measure and its figure

# A child's peak memory starts at its parent's, so the timed process is started by a small one of its own.
_STARTER = """
import os, resource, subprocess, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
start = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[2:], stdout=open(sys.argv[1], "wb")).pid, 0)
print(time.perf_counter() - start, used.ru_maxrss // 1024, os.waitstatus_to_exitcode(status))
"""


class Process(NamedTuple):
    seconds: float
    megabytes: int
    status: int
    complaint: str


def fastest(function: Callable[..., Any], *arguments: Any, times: int = 3) -> float:
    """Seconds on the clock. The fastest run is the one least disturbed by the rest of the machine."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        function(*arguments)
        taken.append(time.perf_counter() - start)
    return min(taken)


def process(*command: str | Path, times: int = 1) -> Process:
    """The fastest of some runs of a whole process, with its output sent to a file and its memory capped at 2 GB."""
    runs = []
    for _ in range(times):
        with tempfile.NamedTemporaryFile() as output:
            call = [sys.executable, "-c", _STARTER, output.name, *command]
            done = subprocess.run(call, capture_output=True, text=True, check=True)
        seconds, megabytes, status = done.stdout.split()
        runs.append(Process(float(seconds), int(megabytes), int(status), done.stderr))
    return min(runs)


def check(plan: Path, times: int = 1) -> Process:
    return process(Path(sys.executable).with_name("workgraph"), "check", plan, "--format", "json", times=times)
