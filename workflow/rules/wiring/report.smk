# The file names, input functions and size estimates of ../report.smk.

import atexit

from crossemo.planning.report import FIGURE_TABLES, figure_names
from crossemo.report.closing import print_summary, remove_leftovers

FIGURE_NAMES = figure_names(plan) + collect(
    "{experiment}/fusion_{figure}", experiment=plan.fusion, figure=["ratings", "gains"]
)
REPORT = "results/report.html"
SUMMARY = "results/summary.txt"


def figure_files(name, **labels):
    path = f"results/figures/{name}"
    return [f"{path}.pdf", f"{path}.svg", report(f"{path}.png", category="Figures", labels=labels)]


def clear_leftovers():
    targets = [rule for rule in workflow.rules if not rule.output]
    wanted = [file for rule in targets for file in rule.input if isinstance(file, str)]
    remove_leftovers(wanted, lambda file: any(rule.is_producer(file) for rule in workflow.rules))


# `onsuccess` is not called when there is nothing to do.
@atexit.register
def end_with_summary(files=(Path(SUMMARY).absolute(), Path(REPORT).absolute())):
    if workflow.scheduler and workflow.is_main_process and not workflow.dryrun:
        for job in workflow.dag.jobs:
            if job.rule.name == "write_report" and job not in set(workflow.dag.needrun_jobs()):
                print_summary(*files)
