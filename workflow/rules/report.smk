# Needs: results/tables/*.csv, and the fusion study's figures.
# Makes: the cross-corpus figures, each table as LaTeX, and results/report.html.


include: "wiring/report.smk"


report: "../report/workflow.rst"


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
        command("plot_figure"),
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
        command("plot_experiments"),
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
        command("write_latex"),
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
        command("write_report"),
    shell:
        SCRIPT
