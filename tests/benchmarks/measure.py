"""Wall time, CPU time and peak memory of a command, and a table of them."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float


def measure(command, cwd=None, env=None):
    """Run a command. CPU time includes its children; the peak is that of the largest process."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[:8]} failed:\n{log.read().decode(errors='replace')[-4000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def print_costs(title, costs):
    """A Markdown table of named costs, each also as a multiple of the first."""
    first = next(iter(costs.values()))
    print(f"\n| {title} | wall s | CPU s | peak MB | wall x | CPU x |\n|---|--:|--:|--:|--:|--:|")
    for name, cost in costs.items():
        print(
            f"| {name} | {cost.wall:.1f} | {cost.cpu:.1f} | {cost.peak_mb:.0f}"
            f" | {cost.wall / first.wall:.2f} | {cost.cpu / first.cpu:.2f} |",
            flush=True,
        )
