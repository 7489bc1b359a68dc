"""A run, frozen: all that the rules and the jobs need. Cluster jobs read it, and not the config."""

import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from crossemo.planning.jobs import Needs, Spec

# Python with its libraries, and the Snakemake processes that a cluster job runs inside.
BASE_MB, BASE_MINUTES = 500, 5
# Estimates are measured on a fast core with a local disk.
SLOW_NODE = 3
# Up to this, a job is not worth a place in a queue.
LIGHT = Needs(megabytes=1000, seconds=20)


class Rule(NamedTuple):
    """`folder` holds the results of the rule's jobs."""

    folder: str
    local: bool
    preload: tuple[str, ...]
    resources: dict[str, int | str]


class Planned(Spec):
    rule: str
    spec: dict[str, Any]
    code: str
    # The folders of the jobs before it.
    upstream: list[str]
    needs: Needs
    done: bool
    # The seconds of the longest chain of jobs that starts with it. Long chains go first.
    chain: float = 0

    def mem_mb(self, attempt: int) -> int:
        """Each retry doubles the request."""
        return math.ceil((BASE_MB + self.needs.megabytes) * 2 ** (attempt - 1))

    def minutes(self, attempt: int) -> int:
        return math.ceil((BASE_MINUTES + SLOW_NODE * self.needs.seconds / 60) * 2 ** (attempt - 1))


class Output(Spec):
    """A file or folder under results/, and the one of a job's folder that it is a copy of."""

    source: Path
    content: str
    job: str
    # Whether it is there, and was made from this content.
    current: bool


class Plan(Spec):
    results: Path
    forking: bool
    rules: dict[str, Rule]
    # By folder, each after those before it.
    jobs: dict[str, Planned]
    outputs: dict[str, Output]
    # The outputs and folders that each target asks for.
    targets: dict[str, list[str]]
    # What the target `audit` publishes, and the jobs that must end before anything is replaced.
    audit: dict[str, Output]
    adoptions: list[str]
    # Why no target but `audit` can be made.
    refusal: str

    def log_of(self, folder: str) -> Path:
        return self.results / "logs" / self.jobs[folder].rule / f"{Path(folder).name}.log"

    def unfinished(self, paths: Iterable[str]) -> list[str]:
        """All but the folders of finished jobs. Snakemake never sees those, nor their dates."""
        return [path for path in paths if not (path in self.jobs and self.jobs[path].done)]

    def due(self, paths: Iterable[str]) -> list[str]:
        """The jobs that asking for these outputs and folders runs, in an order that works."""
        stale = (
            self.outputs[p].job for p in paths if p in self.outputs and not self.outputs[p].current
        )
        found = set(self.unfinished([*stale, *(path for path in paths if path in self.jobs)]))
        for folder in reversed(self.jobs):
            if folder in found:
                found.update(self.unfinished(self.jobs[folder].upstream))
        return [folder for folder in self.jobs if folder in found]


def read_plan(path: str) -> Plan:
    try:
        return Plan.model_validate_json(Path(path).read_bytes())
    except OSError as error:
        sys.exit(f"crossemo: the run's plan cannot be read: {error}")
