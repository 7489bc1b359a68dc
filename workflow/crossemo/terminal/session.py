"""Follows one run of Snakemake by its messages, and has the last word."""

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from crossemo.planning.plan import Plan
from crossemo.terminal import is_ours, print_any_name, style
from crossemo.terminal.dry_run import describe
from crossemo.terminal.job_logs import JobLog
from crossemo.terminal.screens import Screen, is_lively, new_screen
from crossemo.terminal.stages import Course, Task, duration
from crossemo.wording import counted, printable

TICK_SECONDS = 0.5
MOST_WARNINGS, MOST_CAUSES = 10, 5
IDLE, DRY, LOGGED = "Nothing to be done", "This was a dry-run", "Complete log(s): "
# Snakemake's messages that explain a long silence.
PASSED_ON = (IDLE, "Creating conda environment", "Terminating processes", "Will exit after")
STOPPED = ("Terminating processes", "Signals.SIGINT")
# Its errors that only repeat that a job has failed.
ECHOES = ("At least one job did not complete", "CalledProcessError in file", "Exiting because")
# The Slurm plugin's warnings on every run. Its guess of an account never works, and where one is
# needed, sbatch says so.
MUTED = ("No SLURM account given", "No account was given", "Unable to guess SLURM", "MinJobAge ")
REFUSAL = re.compile(r"SLURM sbatch failed\. The error message was '(.*?)'\.\n", re.DOTALL)


class Session(logging.Handler):
    """The plugin calls `hear` and `finish`. As a handler, it holds back the planner's warnings."""

    def __init__(self, dry: bool) -> None:
        super().__init__(logging.WARNING)
        self._succeeded, self._dry, self._is_over = False, dry, threading.Event()
        # The text with which a run ends that went well.
        self.results: Callable[[], str] = str
        self._is_stopped = False
        self._course: Course | None = None
        self._screen, self._guard = Screen(), threading.RLock()
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._tasks: dict[int, Task] = {}
        self._warnings: list[str] = []
        self._errors: list[str] = []
        self._said: set[str] = set()
        self._copies, self._causes, self._log = 0, 0, ""
        if is_ours():
            logging.getLogger("crossemo").addHandler(self)
        self._status("Reading the corpora...")

    def emit(self, record: logging.LogRecord) -> None:
        self._warnings.append(record.getMessage().removeprefix("crossemo: "))

    def planned(self, plan: Plan) -> None:
        self._status("")
        self._course = Course(plan)

    def begin(self, folders: Iterable[str]) -> None:
        if self._course and is_ours():
            with self._guard:
                self._course.expect(folders)
                self._screen = new_screen()
            self._ticker.start()

    def hear(self, record: Any) -> None:
        event, text = getattr(record, "event", None), str(record.msg)
        # A run that fails ends with an error, after it has named its log.
        self._succeeded = text.startswith((IDLE, DRY, LOGGED)) or (
            self._succeeded and event != "error"
        )
        if not is_ours():
            return
        self._is_stopped |= any(one in text for one in STOPPED)
        with self._guard:
            if event == "job_info":
                self._started(record.jobid, [str(one) for one in record.output])
            elif event == "job_finished" and self._course and record.job_id in self._tasks:
                self._course.end(self._tasks[record.job_id], failed=False)
            elif event == "job_error":
                self._failed(record)
            elif record.levelno >= logging.ERROR and not any(one in text for one in ECHOES):
                self._errors.append(text)
            elif record.levelno == logging.WARNING and not text.startswith(MUTED):
                self._warnings.append(" ".join(text.split()))
            elif text.startswith(LOGGED):
                self._log = os.path.relpath(text.removeprefix(LOGGED))
            elif text.startswith(PASSED_ON):
                self._say_once(f"{IDLE}." if text.startswith(IDLE) else text)

    def finish(self, ran: bool = True) -> None:
        self._is_over.set()
        print_any_name()
        logging.getLogger("crossemo").removeHandler(self)
        self._status("")
        with self._guard:
            self._update()
            self._screen.stop()
        if not ran:
            # Where the planner has failed, its message must stand alone.
            return self._warn(jobs=False) if self._course else None
        if not self._succeeded:
            return self._explain()
        if is_ours():
            self._warn(jobs=not self._dry)
        if self._dry and is_ours() and self._course and (self._course.tasks or self._copies):
            print(describe(self._course, self._copies), flush=True)
        elif not self._dry and (results := self.results()):
            print(f"\n{results}", flush=True)
        if self._log and self._course and style() != "quiet":
            took = duration(time.monotonic() - self._course.began)
            Screen().say(f"Done in {took}. Snakemake's log: {self._log}")

    def _started(self, number: int, outputs: list[str]) -> None:
        assert self._course
        self._course.expect(outputs)
        if task := next(filter(None, map(self._course.tasks.get, outputs)), None):
            self._tasks[number] = task
            self._course.start(task)
        self._copies += any(one in self._course.plan.outputs for one in outputs)

    def _failed(self, record: Any) -> None:
        """At once, since other jobs may go on for long."""
        if self._is_stopped or not (self._course and (task := self._tasks.get(record.jobid))):
            return
        self._course.end(task, failed=True)
        if refusal := REFUSAL.match(record.rule_msg or ""):
            self._say_once(f"crossemo: Slurm refused a job of {task.rule}:\n{refusal[1]}")
            return
        log = JobLog(task.log)
        unexplained = [f"{task.rule} of {task.title} was ended, perhaps for lack of memory or time"]
        unexplained += filter(None, [record.rule_msg, *log.last_lines])
        for cause in log.messages("ERROR") or ["\n".join(unexplained)]:
            if "\nTraceback" in cause:
                cause = (
                    f"{cause.splitlines()[-1]}\nThat is in {task.rule}. Its log has the traceback."
                )
            if self._causes < MOST_CAUSES:
                self._causes += self._say_once(f"crossemo: {cause}")

    def _tick(self) -> None:
        while not self._is_over.wait(TICK_SECONDS):
            with self._guard:
                if not self._is_over.is_set():
                    self._update()

    def _update(self) -> None:
        if self._course and not self._dry:
            for task in self._course.running:
                log = JobLog(task.log)
                task.done = min(log.progress, 0.99)
                for note in log.messages("INFO"):
                    self._say_once(note)
            self._screen.update(self._course)

    def _warn(self, jobs: bool) -> None:
        """Those of finished jobs still hold, so a rerun repeats them."""
        assert self._course
        plan = self._course.plan
        logs = map(JobLog, map(plan.log_of, plan.jobs if jobs else ()))
        found = [*self._warnings, *(one for log in logs for one in log.messages("WARNING"))]
        if warnings := list(dict.fromkeys(one.splitlines()[0] for one in found if one)):
            lines = [f"- {one}" for one in warnings[:MOST_WARNINGS]]
            more = len(warnings) - MOST_WARNINGS
            lines += [f"- and {more} more, in {plan.results}/logs"] * (more > 0)
            Screen().say("\n".join(["", "Warnings:", *map(printable, lines), *[""] * self._dry]))

    def _explain(self) -> None:
        for error in dict.fromkeys(self._errors):
            Screen().say(error)
        # Of a failed job that Slurm had forgotten, Snakemake only says that its output is missing.
        for task in self._course.running if self._course else ():
            for cause in JobLog(task.log).messages("ERROR"):
                self._say_once(f"crossemo: {cause}")
        if self._is_stopped:
            Screen().say("The run was stopped. The same command goes on from here.")
        elif failed := [task for task in self._tasks.values() if task.failed]:
            where = f"The log of {'the first' if failed[1:] else 'it'}: {failed[0].log}"
            Screen().say(f"{counted(len(failed), 'job')} failed. {where}")
        if self._log:
            Screen().say(f"Finished jobs are kept. Snakemake's log: {self._log}")

    def _say_once(self, text: str) -> bool:
        if is_new := text not in self._said:
            self._said.add(text)
            self._screen.say("\n".join(map(printable, text.split("\n"))))
        return is_new

    def _status(self, text: str) -> None:
        """A line that the next one overwrites."""
        if is_lively():
            print(f"{text:<24}", end="\r", file=sys.stderr, flush=True)
