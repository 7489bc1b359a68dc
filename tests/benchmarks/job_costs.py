"""What the jobs of a finished run used, beside what they asked for."""

import re
from collections import defaultdict

from crossemo.planning.plan import read_plan
from crossemo.planning.results import PLANS


def print_job_costs(folder):
    """For each rule, the job that came nearest to its request of memory, and the longest one."""
    first_plan = min((folder / PLANS).glob("*.json"), key=lambda file: file.stat().st_mtime)
    plan, memory, time = read_plan(first_plan), defaultdict(list), defaultdict(list)
    for place, job in plan.jobs.items():
        log = folder / plan.results / "logs" / job.rule / f"{place.rpartition('/')[2]}.log"
        if log.exists():
            cpu, peak = re.findall(r"used (\S+) CPU s and (\d+) MB", log.read_text())[-1]
            memory[job.rule].append((int(peak), job.mem_mb(1)))
            time[job.rule].append((float(cpu), job.minutes(1)))
    print("\n| Rule | on | jobs | all CPU s | peak MB | asks MB | CPU s | asks minutes |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for rule, used in memory.items():
        where = "login" if plan.rules[rule].local else "node"
        total = round(sum(cpu for cpu, _ in time[rule]), 1)
        cells = rule, where, len(used), total, *max(used, key=lambda mb: mb[0] / mb[1])
        print("|", " | ".join(map(str, [*cells, *max(time[rule])])), "|", flush=True)
