# What every rule shares: how its script is run, and its spec file.
# Makes: results/specs/.


include: "wiring/jobs.smk"


wildcard_constraints:
    corpus=NAME_PATTERN,
    experiment=NAME_PATTERN,
    feature_set=NAME_PATTERN,
    train=NAME_PATTERN,
    test=NAME_PATTERN,
    percent=r"\d+",
    shard=r"\d+",


rule write_spec:
    input:
        # Comparing contents, and not Snakemake's records, also holds when those are lost.
        lambda w: str(CHANGED) if w.spec in changed_specs else ancient(str(CHANGED)),
    output:
        spec_path("{spec}"),
    log:
        "results/logs/write_spec/{spec}.log",
    priority: 100
    localrule: True
    params:
        content=lambda w: digest(specs.get(w.spec, "")),
    run:
        write_text(Path(output[0]), specs[wildcards.spec])
