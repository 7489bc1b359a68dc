# Needs: each corpus's clips and labels; for `below_chance`, the cross-corpus scores.
# Makes: what is known of each clip's audio, the check that training waits for, and the audit.


include: "wiring/audit.smk"


# Trains nothing, and passes no check. It writes the files of `tabulate_audit` ahead of that rule.
rule audit:
    input:
        spec=spec_path("audit/alone"),
        audio=INSPECTED,
        remarks=REMARKS,
        label_specs=[spec_path(f"labels/{corpus}") for corpus in plan.corpora],
        folders=[corpus.fetched for corpus in plan.corpora.values() if corpus.fetched],
    log:
        "results/logs/audit.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("audit"),
    shell:
        SCRIPT


rule inspect_audio:
    input:
        spec=spec_path("inspect"),
        clips=clip_listings,
    output:
        audio="results/work/audio/{corpus}.parquet",
    log:
        "results/logs/inspect_audio/{corpus}.log",
    priority: 80
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(inspection_mb),
        runtime=minutes(lambda w: 0.002 * plan.corpora[w.corpus].seconds),
    params:
        command("inspect_audio"),
    shell:
        SCRIPT


rule check_audio:
    input:
        spec=spec_path(f"check/{plan.audio_check}"),
        audio=INSPECTED,
    output:
        passed=audio_check_path(plan.audio_check),
    log:
        "results/logs/check_audio.log",
    priority: 80
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("check_audio"),
    shell:
        SCRIPT


rule tabulate_audit:
    input:
        spec=spec_path(publishing.TABLES_SPEC),
        audio=INSPECTED,
        labels=collect("results/labels/{corpus}.parquet", corpus=plan.corpora),
        remarks=REMARKS,
        pairs="results/tables/pairs.csv" if plan.cross_corpus else [],
        checked=audio_check_path(plan.audio_check),
    output:
        table=report(publishing.TABLE, category="Tables", labels={"table": "audit"}),
        left_out=report(publishing.LEFT_OUT, category="Tables", labels={"table": "left_out"}),
        summary=publishing.SUMMARY,
    log:
        "results/logs/tabulate_audit.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("tabulate_audit"),
    shell:
        SCRIPT
