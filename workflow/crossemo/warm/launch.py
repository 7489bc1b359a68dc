"""The driver's side: decides whether a server is worth starting, and starts it."""

import atexit
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from crossemo.provenance import SCRIPTS

# A library is loaded beforehand where at least this many jobs would each import it.
FEWEST_JOBS = 3
EVERY_JOB = ["numpy", "pyarrow.parquet"]
BY_RULE = {
    "sklearn.svm": ["train_model", "cross_validate", "select_features", "fuse_kernels"],
    "matplotlib.figure": ["plot_figure", "plot_fusion"],
}
# Read when numpy loads, which is before Snakemake sets them for a job.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# A process that forks should have no other thread, and pyarrow's allocator would start one.
ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"


def warm_python(jobs: Counter[str]) -> str | None:
    """The command that replaces `python` for these local jobs, counted by rule."""
    # macOS's system libraries do not survive a fork.
    if sys.platform != "linux" or jobs.total() < FEWEST_JOBS:
        return None
    libraries = EVERY_JOB + [
        library
        for library, rules in BY_RULE.items()
        if sum(jobs[rule] for rule in rules) >= FEWEST_JOBS
    ]
    # Only this user can enter the folder. A socket's path is too short for any TMPDIR.
    folder = tempfile.TemporaryDirectory(prefix="crossemo-", dir="/tmp")
    address = f"{folder.name}/jobs"
    search = [str(SCRIPTS.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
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
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    client = str(Path(__file__).with_name("client.py"))
    return shlex.join([sys.executable, "-I", "-S", client, address])
