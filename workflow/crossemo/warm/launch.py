"""The driver's side: decides whether a server is worth starting, and starts it."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crossemo.provenance import PROJECT
from crossemo.warm import SERVER_VARIABLE

# A library is loaded beforehand where at least this many jobs would each import it.
FEWEST_JOBS = 3
EVERY_JOB = ("pandas", "pyarrow.parquet", "crossemo.planning.launch")
# Read when numpy loads, which is before Snakemake sets them for a job.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# A process that forks should have no other thread, and pyarrow's allocator would start one.
ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"


def start_server(preloads: Sequence[Sequence[str]]) -> None:
    """For local jobs, given what each would import. It ends with this process."""
    # macOS's system libraries do not survive a fork.
    if sys.platform != "linux" or len(preloads) < FEWEST_JOBS:
        return
    counts = Counter(library for own in preloads for library in own)
    libraries = [*EVERY_JOB, *(one for one, jobs in counts.items() if jobs >= FEWEST_JOBS)]
    # Only this user can enter the folder. A socket's path is too short for any TMPDIR.
    address = Path(tempfile.mkdtemp(prefix="crossemo-", dir="/tmp"), "jobs")
    search = [str(PROJECT / "workflow"), *filter(None, [os.environ.get("PYTHONPATH")])]
    with socket.create_server(str(address), family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "crossemo.warm.server",
                str(listener.fileno()),
                *libraries,
            ],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(search)},
        )
    os.environ[SERVER_VARIABLE] = str(address)
    # Waiting for it also lets `time` count the jobs.
    atexit.register(server.communicate)
