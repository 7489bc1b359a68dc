# How a rule's script is run, and the names that every rule file uses.

import json
import shlex
import sys
from collections import Counter
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from crossemo.atomic import write_text
from crossemo.planning.launch import CHANGED
from crossemo.planning.resources import memory, minutes
from crossemo.planning.specs import spec_path
from crossemo.provenance import PROJECT, SCRIPTS, digest
from crossemo.settings import NAME_PATTERN
from crossemo.warm.launch import warm_python

ENVIRONMENT = str(PROJECT / "envs" / "crossemo.yaml")
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if IN_CONDA else shlex.quote(sys.executable)
PYTHONPATH = shlex.quote(str(SCRIPTS.parent)) + "${PYTHONPATH:+:$PYTHONPATH}"
RUN = f"PYTHONPATH={PYTHONPATH} {PYTHON} {shlex.quote(str(SCRIPTS))}"

# The `script:` directive would cost 0.17 s a job, and would extract features again whenever a
# checkout gives a script a new date.
SCRIPT = "{params[0]} {log:q}"


def command(script):
    """Calls a script with a job's named wildcards, inputs and outputs, which its `main` takes."""

    # Snakemake reruns nothing for a parameter made from inputs, so the clone and Python may move.
    def spelled(wildcards, input, output):
        named = {name: value for part in (wildcards, input, output) for name, value in part.items()}
        return f"{RUN}/{script}.py {shlex.quote(json.dumps(named))}"

    return spelled


def warm_up():
    """Let the jobs that run beside the driver share one import of the libraries."""
    global RUN
    jobs = [job for job in workflow.dag.needrun_jobs() if job.is_local or workflow.local_exec]
    rules = Counter(job.rule.name for job in jobs if job.rule.shellcmd)
    if not IN_CONDA and (python := warm_python(rules)):
        RUN = f"{python} {shlex.quote(str(SCRIPTS))}"


def drop_idle_rate_limit():
    """Under a rate limit, each finished job makes the scheduler wake once more every second.

    That cost a quarter of a core. The default of 100 jobs a second limits nothing here.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and limiter.max_jobs / limiter.timespan >= 100:
        workflow.scheduler.job_rate_limiter = None
