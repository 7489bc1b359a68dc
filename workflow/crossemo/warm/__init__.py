"""Starts local jobs from a process that has the libraries loaded already."""

import json
import os
import socket
import sys

# The Snakemake process sets these for its own jobs. A command that is pasted has neither.
SERVER_VARIABLE, DRIVER_VARIABLE = "CROSSEMO_SERVER", "CROSSEMO_DRIVER"
# What a shell reports for a job that was killed, as for lack of memory.
KILLED = 137


def run_on_server(arguments: list[str]) -> int | None:
    """Have the server run a job on this terminal. Returns its exit status, or None without one."""
    if not (address := os.environ.get(SERVER_VARIABLE)):
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
        connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
        return int(connection.recv(8) or KILLED)
