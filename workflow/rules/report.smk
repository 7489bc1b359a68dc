# Needs: results/tables/*.csv, and the fusion study's figures.
# Makes: the cross-corpus figures, each table as LaTeX, and results/report.html.

import atexit

from crossemo.planning.report import FIGURE_TABLES, figure_names
from crossemo.report.closing import print_summary, remove_leftovers

FIGURE_NAMES = figure_names(plan) + collect(
    "{experiment}/fusion_{figure}", experiment=plan.fusion, figure=["ratings", "gains"]
)
REPORT = "results/report.html"
SUMMARY = "results/summary.txt"


report: "../report/workflow.rst"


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


rule figures:
    input:
        collect("results/figures/{name}.{format}", name=FIGURE_NAMES, format=["pdf", "svg"]),


rule report:
    input:
        REPORT,
        rules.figures.input,
        collect("results/tables/{table}.tex", table=TABLE_NAMES),


rule plot_figure:
    input:
        spec=spec_path("figures"),
        tables=lambda w: collect(TABLE, table=FIGURE_TABLES[w.figure]),
    output:
        files=figure_files("{experiment}/{figure}", experiment="{experiment}", figure="{figure}"),
    log:
        "results/logs/plot_figure/{experiment}/{figure}.log",
    wildcard_constraints:
        figure="|".join(FIGURE_TABLES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule plot_experiments:
    input:
        spec=spec_path("figures"),
        table=TABLE.format(table="experiments"),
    output:
        files=figure_files("experiments", experiment="all", figure="experiments"),
    log:
        "results/logs/plot_experiments.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule write_latex:
    input:
        spec=spec_path("latex"),
        tables=rules.tables.input,
    output:
        files=collect("results/tables/{table}.tex", table=TABLE_NAMES),
    log:
        "results/logs/write_latex.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule write_report:
    input:
        spec=spec_path("report"),
        tables=rules.tables.input,
        figures=collect("results/figures/{name}.svg", name=FIGURE_NAMES),
    output:
        page=report(REPORT, category="Report", labels={"page": "Findings, tables and figures"}),
        summary=SUMMARY,
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
