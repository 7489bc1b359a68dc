# What users ask for by name. crossemo/planning/outputs.py says which files each target stands for.

from crossemo.planning.results import REFUSAL
from crossemo.terminal.closing import closing_words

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


onerror:
    if (Path(EARLY_AUDIT) / REFUSAL).exists():
        results.publish_audit(plan)


if is_driver():
    session.results = lambda: closing_words(plan, has_made, asks_for("audit"))


onsuccess:
    # Otherwise the logger plugin ends the session, after the last of Snakemake's messages.
    if not terminal.style():
        print(session.results())
