"""What every rule's command runs: `python run_job.py PLAN FOLDER LOG`.

It lies beside the library, so that any Python with the dependencies finds that, a conda one too.
"""

import signal
import sys

from crossemo.warm import run_on_server

if __name__ == "__main__":
    # Ctrl-C reaches every job, and needs no traceback from each.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if (status := run_on_server(sys.argv[1:])) is None:
        from crossemo.job import main

        status = main(*sys.argv[1:])
    sys.exit(status)
