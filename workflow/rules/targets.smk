# What users ask for by name. crossemo/planning/outputs.py says which files each target stands for.

from crossemo.planning.results import AUDIT_SUMMARY, REFUSAL, REPORT, SUMMARY

[EARLY_AUDIT] = {output.job for output in plan.audit.values()}


rule all:
    default_target: True
    input:
        asked_by(*plan.targets),


for target in plan.targets:

    rule:
        name:
            target
        input:
            asked_by(target),


# Trains nothing, passes no check, and replaces no result but the audit's own files.
rule audit:
    input:
        lambda _: awaited([EARLY_AUDIT]),
    log:
        STATE / "logs" / "audit.log",
    localrule: True
    run:
        results.publish_audit(plan)
        print((plan.results / AUDIT_SUMMARY).read_text(encoding="utf-8"))


onerror:
    if (Path(EARLY_AUDIT) / REFUSAL).exists():
        results.publish_audit(plan)


onsuccess:
    if has_made(str(plan.results / REPORT)):
        print(f"\n{(plan.results / SUMMARY).read_text(encoding='utf-8')}")
        print(f"Report: {(plan.results / REPORT).absolute()}")
