# What every rule shares: how its script is run, and its spec file.
# Makes: results/specs/.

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

# Runs scripts/<rule>.py. The `script:` directive would cost 0.17 s a job, and would extract
# features again whenever a checkout gives a script a new date.
SCRIPT = "{RUN}/{rule}.py {params[0]:q} {log:q}"


def arguments(wildcards, input, output):
    """A job's named wildcards, inputs and outputs, as its script's `main` takes them."""
    return json.dumps(
        {name: value for part in (wildcards, input, output) for name, value in part.items()}
    )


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


wildcard_constraints:
    corpus=NAME_PATTERN,
    experiment=NAME_PATTERN,
    feature_set=NAME_PATTERN,
    train=NAME_PATTERN,
    test=NAME_PATTERN,
    percent=r"\d+",
    shard=r"\d+",


rule write_spec:
    input:
        # Comparing contents, and not Snakemake's records, also holds when those are lost.
        lambda w: str(CHANGED) if w.spec in changed_specs else ancient(str(CHANGED)),
    output:
        spec_path("{spec}"),
    log:
        "results/logs/write_spec/{spec}.log",
    priority: 100
    localrule: True
    params:
        content=lambda w: digest(specs.get(w.spec, "")),
    run:
        write_text(Path(output[0]), specs[wildcards.spec])
