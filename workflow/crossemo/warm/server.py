"""Imports libraries once, and forks for each job.

The paper's study has 150 jobs, and their imports would be a fifth of its time.
"""

import gc
import importlib
import json
import logging
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from pathlib import Path

from crossemo.job import keep_pandas_unloaded


def serve(listener: socket.socket, libraries: list[str]) -> None:
    """Serve until the driver closes our input, which it also does by dying."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for library in libraries:
        importlib.import_module(library)
    keep_pandas_unloaded()
    # Or each child's collector would touch, and so copy, every object.
    gc.freeze()
    children: list[int] = []
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not (child := os.fork()):
                listener.close()
                try:
                    connection.sendall(b"%d" % _run_job(connection))
                finally:
                    os._exit(0)
        children = [one for one in [*children, child] if not os.waitpid(one, os.WNOHANG)[0]]
    for child in children:
        os.waitpid(child, 0)


def _run_job(connection: socket.socket) -> int:
    for stream, descriptor in enumerate(socket.recv_fds(connection, 1, 2)[1], start=1):
        os.dup2(descriptor, stream)
    sys.argv, environment = json.loads(connection.makefile("rb").readline())
    os.environ.update(environment)
    sys.path.insert(0, str(Path(sys.argv[0]).parent))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as exit:
        return 1 if exit.code else 0
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        logging.shutdown()
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
