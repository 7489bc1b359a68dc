"""Imports libraries once, and forks for each job. Their imports would be a fifth of a study."""

import gc
import importlib
import json
import logging
import os
import select
import shutil
import signal
import socket
import sys
from pathlib import Path

from crossemo.job import main


def serve(listener: socket.socket, libraries: list[str]) -> None:
    """Serve until the driver closes our input, which it also does by dying."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    children: list[int] = []
    try:
        for library in libraries:
            importlib.import_module(library)
        # Or each child's collector would touch, and so copy, every object.
        gc.freeze()
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                if not (child := os.fork()):
                    _be_job(listener, connection)
            children = [one for one in [*children, child] if not os.waitpid(one, os.WNOHANG)[0]]
    except KeyboardInterrupt:
        pass
    finally:
        for child in children:
            os.waitpid(child, os.WNOHANG)
        shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)


def _be_job(listener: socket.socket, connection: socket.socket) -> None:
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        listener.close()
        for stream, descriptor in enumerate(socket.recv_fds(connection, 1, 2)[1], start=1):
            os.dup2(descriptor, stream)
        arguments, environment = json.loads(connection.makefile("rb").readline())
        os.environ.update(environment)
        status = main(*arguments)
        logging.shutdown()
        sys.stdout.flush()
        connection.sendall(b"%d" % status)
    finally:
        # A forked child must not run the server's own ending.
        os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
