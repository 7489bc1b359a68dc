"""Runs one job of a frozen plan: `python workflow/run_job.py PLAN FOLDER LOG`."""

import importlib
import json
import logging
import os
import resource
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from crossemo.atomic import filling
from crossemo.errors import InputError
from crossemo.planning.jobs import Job
from crossemo.terminal.job_logs import start_log
from crossemo.warm import DRIVER_VARIABLE

WATCH_SECONDS = 0.2


def main(plan: str, folder: str, log: str) -> int:
    """The exit status."""
    start_log(log)
    if driver := os.environ.get(DRIVER_VARIABLE):
        threading.Thread(target=_end_with, args=(int(driver),), daemon=True).start()
    try:
        run_job(json.loads(Path(plan).read_bytes())["jobs"][folder], Path(folder))
    except InputError as error:
        logging.error("\ncrossemo: %s\n", error)
        return 1
    except Exception:
        logging.exception("crossemo failed")
        return 1
    used = resource.getrusage(resource.RUSAGE_SELF)
    peak_mb = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open(log, "a") as file:
        print(f"used {used.ru_utime + used.ru_stime:.2f} CPU s and {peak_mb:.0f} MB", file=file)
    return 0


def run_job(planned: Mapping[str, Any], folder: Path) -> None:
    importlib.import_module(f"crossemo.scripts.{planned['rule']}")
    [kind] = [one for one in Job.__subclasses__() if one.rule() == planned["rule"]]
    job = kind.model_validate(planned["spec"])
    if job.provenance["code"] != planned["code"]:
        raise InputError("the code was edited after the run had started; run again")
    with filling(folder) as partial:
        job.run(partial)


def _end_with(driver: int) -> None:
    """Even `kill -9` of the driver must leave no job running."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(driver)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    psutil.Process().kill()
