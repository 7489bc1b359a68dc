"""Stands in for `python SCRIPT ARGUMENTS...`: the server runs the script on this terminal."""

import json
import os
import socket
import sys

# What a shell reports for a job that was killed, as for lack of memory.
KILLED = 137

if __name__ == "__main__":
    address, *command = sys.argv[1:]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
        connection.sendall(json.dumps([command, dict(os.environ)]).encode() + b"\n")
        sys.exit(int(connection.recv(8) or KILLED))
