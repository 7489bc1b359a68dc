"""What a run would do: the jobs of each rule, why they would run, and what they would cost."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from crossemo.planning.jobs import Input
from crossemo.planning.plan import Plan, Planned
from crossemo.planning.results import PLANS
from crossemo.terminal.stages import Course, duration
from crossemo.wording import counted, megabytes, some_of

MOST_PLANS_SEARCHED = 20
FILLING = ("load_extractor", "extract_features", "extract_on_gpu")


def describe(course: Course, copies: int) -> str:
    """`copies` counts the files that would be put into results/."""
    plan = course.plan
    if not course.tasks:
        return f"No job would run. {counted(copies, 'file')} would be put into {plan.results}."
    earlier = _replaced_jobs(plan)
    reasons: dict[str, Counter[str]] = {}
    for folder, task in course.tasks.items():
        reason = _why(plan.jobs[folder], folder, earlier[_title(folder)])
        reasons.setdefault(task.rule, Counter())[reason] += 1
    rows = [("Rule", "Jobs", "CPU time", "Why")]
    for rule in dict.fromkeys(task.rule for stage in course.stages for task in stage.tasks):
        own = [task.seconds for task in course.tasks.values() if task.rule == rule]
        counts = reasons[rule].most_common()
        why = [f"{text} ({count})" if len(counts) > 1 else text for text, count in counts]
        rows.append((rule, str(len(own)), duration(sum(own)), some_of(why, 2)))
    width = max(len(row[0]) for row in rows)
    lines = [f"{rule:<{width}}  {jobs:>4}  {cpu:>11}  {why}" for rule, jobs, cpu, why in rows]
    seconds = duration(sum(task.seconds for task in course.tasks.values()), roughly=True)
    disk = megabytes(sum(plan.jobs[folder].needs.disk for folder in course.tasks))
    downloads = sum(reasons.get("download_corpus", Counter()).values())
    beside = f", beside {counted(downloads, 'download')}" * bool(downloads)
    total = f"{counted(len(course.tasks), 'job')}: about {seconds} of CPU time and {disk} of disk"
    return "\n".join([*lines, "", f"{total}{beside}.", "This was a dry run, and changed nothing."])


def _replaced_jobs(plan: Plan) -> dict[str, list[Mapping[str, Any]]]:
    """The finished jobs that this plan no longer has, as earlier runs planned them, by title."""
    folders = (str(old) for rule in plan.rules.values() for old in Path(rule.folder).glob("[!.]*"))
    sought, found = set(folders) - plan.jobs.keys(), defaultdict(list)
    newest = sorted(PLANS.glob("*.json"), key=lambda one: -one.stat().st_mtime)
    for file in newest[:MOST_PLANS_SEARCHED]:
        with suppress(OSError, ValueError):
            jobs = json.loads(file.read_bytes())["jobs"] if sought else {}
            for folder in sought & jobs.keys():
                found[_title(folder)].append(jobs[folder])
            sought -= jobs.keys()
    return found


def _title(folder: str) -> str:
    return folder.rpartition(".")[0]


def _why(job: Planned, folder: str, namesakes: list[Mapping[str, Any]]) -> str:
    if job.done:
        return "forced"
    if job.rule in FILLING:
        return "clips that the cache lacks"
    if Path(folder).exists():
        return "a file of theirs is missing"
    if not namesakes:
        return "new"
    now = set(_settings(job.spec))
    differences = ((now ^ set(_settings(one["spec"])), one) for one in namesakes)
    changed, before = min(differences, key=lambda pair: len(pair[0]))
    if changed:
        return f"changed: {some_of(sorted({'.'.join(keys[-2:]) for keys, _ in changed}), 2)}"
    if job.code != before["code"]:
        return "their code changed"
    return "their inputs change" if job.upstream != before["upstream"] else "a library changed"


def _settings(spec: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value with its keys, without the files that other jobs make."""
    if isinstance(spec, dict):
        for key, value in spec.items() if spec.keys() != Input.model_fields.keys() else ():
            yield from _settings(value, (*keys, key))
    elif isinstance(spec, list):
        for one in spec:
            yield from _settings(one, keys)
    else:
        yield keys, repr(spec)
