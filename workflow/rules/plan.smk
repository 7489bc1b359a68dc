# Needs: the config. Makes: `plan`, which names every job and every file under results/, and the
# functions by which the rules look things up in it.

import gc
import os
import sys
from pathlib import Path

# The imports and the plan live to the end. Searching them for garbage took a third of the planning.
gc.disable()

from crossemo import terminal
from crossemo.planning.plan import read_plan
from crossemo.planning.results import RETRACTED
from crossemo.warm import DRIVER_VARIABLE, SERVER_VARIABLE

PLAN_VARIABLE = "CROSSEMO_PLAN"

os.environ[DRIVER_VARIABLE] = str(os.getpid())
os.environ.pop(SERVER_VARIABLE, None)
if is_driver():
    from crossemo.planning.launch import freeze, plan_run
    from crossemo.terminal.session import Session

    # The logger plugin takes it from this message.
    session = Session(is_dry())
    logger.info("", extra={"terminal": session})
    plan = plan_run(config, config_files(), local_cores(), audits=asks_for("audit"))
    os.environ[PLAN_VARIABLE] = str(freeze(plan))
    share_this_machine()
    session.planned(plan)
else:
    # A cluster job writes to the cluster's own log too.
    os.environ.pop(terminal.STYLE_VARIABLE, None)
    session, plan = None, read_plan(os.environ[PLAN_VARIABLE])
gc.freeze()
gc.enable()


def awaited(paths):
    return list(paths) if wants_whole_graph() else plan.unfinished(paths)


def asked_by(*targets):
    def paths(wildcards):
        if plan.refusal:
            raise ValueError(plan.refusal)
        return awaited(dict.fromkeys(path for one in targets for path in plan.targets[one]))

    return paths


def about(rule, fact):
    """A function of the wildcards and the attempt, from one of a planned job and the attempt."""
    return lambda wildcards, attempt: fact(plan.jobs[f"{rule.folder}/{wildcards.job}"], attempt)


def before_job(rule):
    def folders(wildcards):
        folder = f"{rule.folder}/{wildcards.job}"
        if is_driver() and not plan.jobs[folder].done and os.path.exists(folder):
            make_again(folder)
        return awaited(plan.jobs[folder].upstream) if awaited([folder]) else []

    return folders


def before_retracting(wildcards):
    make_again(RETRACTED)
    return plan.unfinished(plan.adoptions)


def before_publishing(wildcards):
    path = str(plan.results / wildcards.name)
    if path not in plan.outputs:
        raise ValueError(f"this study has no {path}")
    if plan.outputs[path].current:
        return [plan.outputs[path].job] if wants_whole_graph() else []
    if os.path.exists(path):
        make_again(path)
    return [*awaited([plan.outputs[path].job]), RETRACTED]


def shown(path):
    """In the archive that --report makes."""
    return report(path, category=lambda w: Path(w.name).parts[0], labels=lambda w: {"file": w.name})
