"""What a run would do: the jobs of each rule, why they would run, and what they would cost."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from crossemo.planning.plan import Plan
from crossemo.planning.results import PLANS
from crossemo.terminal.stages import Course, duration
from crossemo.wording import counted, megabytes, some_of

MOST_PLANS_SEARCHED = 20
FOLLOWS = "their inputs change"
# What these say is in no setting of the job, or is said better so.
REASONS = dict.fromkeys(
    ["load_extractor", "extract_features", "extract_on_gpu"], "clips that the cache lacks"
)


def describe(course: Course, copies: int) -> str:
    """`copies` counts the files that would be put into results/."""
    plan = course.plan
    if not course.tasks:
        return f"No job would run. {counted(copies, 'file')} would be put into {plan.results}."
    earlier = _earlier_jobs(plan, set(course.tasks))
    reasons: dict[str, Counter[str]] = {}
    for folder, task in course.tasks.items():
        reasons.setdefault(task.rule, Counter())[_why(course, folder, earlier.get(folder))] += 1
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


def _earlier_jobs(plan: Plan, due: set[str]) -> dict[str, Mapping[str, Any]]:
    """For each due job, the finished one that it replaces, as an earlier run planned it."""
    replaced = {
        str(old): folder
        for rule in {plan.jobs[folder].rule for folder in due}
        for titles in [{_title(f): f for f in due if plan.jobs[f].rule == rule}]
        for old in Path(plan.rules[rule].folder).glob("[!.]*")
        if str(old) not in plan.jobs and (folder := titles.get(_title(str(old))))
    }
    found: dict[str, Mapping[str, Any]] = {}
    for file in sorted(PLANS.glob("*.json"), key=lambda one: -one.stat().st_mtime)[
        :MOST_PLANS_SEARCHED
    ]:
        if len(found) < len(set(replaced.values())):
            with suppress(OSError, ValueError):
                jobs = json.loads(file.read_bytes())["jobs"]
                found = {new: jobs[old] for old, new in replaced.items() if old in jobs} | found
    return found


def _title(folder: str) -> str:
    return folder.rpartition(".")[0]


def _why(course: Course, folder: str, before: Mapping[str, Any] | None) -> str:
    job = course.plan.jobs[folder]
    if job.done:
        return "forced"
    if job.rule in REASONS:
        return REASONS[job.rule]
    if Path(folder).exists():
        return "a file of theirs is missing"
    if before is None:
        return "new"
    now, then = dict(_settings(job.spec)), dict(_settings(before["spec"]))
    if changed := sorted(
        {key for key in now.keys() | then.keys() if now.get(key) != then.get(key)}
    ):
        return f"changed: {some_of(list(dict.fromkeys('.'.join(k[-2:]) for k in changed)), 2)}"
    if job.code != before["code"]:
        return "their code changed"
    return FOLLOWS if job.upstream != before["upstream"] else "a library changed"


def _settings(spec: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value by its keys, without the files that other jobs make."""
    if isinstance(spec, dict):
        for key, value in spec.items() if spec.keys() != {"path", "content"} else ():
            yield from _settings(value, (*path, key)) if key != "after" else ()
    elif isinstance(spec, list) and any(isinstance(one, dict | list) for one in spec):
        for one in spec:
            yield from _settings(one, path)
    else:
        yield path, spec
