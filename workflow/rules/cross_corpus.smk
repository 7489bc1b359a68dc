# Schuller et al. (2011): train on the most prototypical share of one corpus, and test on another.
#
# Needs: features and labels. Makes: a model for each training side and share, predictions for each
# ordered pair, and their scores. Experiments share the jobs that they have in common, and
# {experiment} names the first that needed one.


# The categories that all corpora share, where the config lists none and a corpus is yet to come.
rule name_classes:
    input:
        labels=planned(rules.list_labels.output.table),
    output:
        classes="<work>/name_classes/{experiment}/{key}/classes.json",
    log:
        "<logs>/name_classes/{experiment}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        corpora=setting("corpora"),
        dimensions=setting("dimensions"),
    script:
        "../scripts/name_classes.py"


# Each item's distance from the centre of the opposite class, for the paper's Figure 1.
rule rank_items:
    input:
        matrix=planned(rules.merge_features.output.matrix),
        labels=planned(rules.list_labels.output.table),
    output:
        ranking="<work>/rank_items/{experiment}/{corpus}/{key}/ranking.parquet",
    log:
        "<logs>/rank_items/{experiment}.{corpus}.{key}.log",
    localrule: plan.is_light("rank_items")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        targets=setting("targets"),
        split=setting("split"),
    script:
        "../scripts/rank_items.py"


# {train} is a corpus, a pool such as all_but_emodb, or the folds of a corpus.
rule train_model:
    input:
        # Each corpus's, and after it those of its augmented copies.
        matrices=planned(rules.merge_features.output.matrix),
        labels=planned(rules.list_labels.output.table),
        classes=planned(rules.name_classes.output.classes),
        # Only for a method that declares its use of the test corpus.
        test_matrix=planned(rules.merge_features.output.matrix, "test_matrix"),
        test_speakers=planned(rules.list_speakers.output.table),
        test_labels=planned(rules.list_labels.output.table, "test_labels"),
        # Only for a model that reads audio or frames.
        clips=planned(rules.list_clips.output.clips),
        frames=planned(rules.extract_features.output.extracted),
        probe=planned(rules.probe_extractor.output.probe),
    output:
        models=directory("<work>/train_model/{experiment}/{train}/{percent}/{key}/models"),
    log:
        "<logs>/train_model/{experiment}.{train}.{percent}.{key}.log",
    group:
        when_brief("train")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
        gpu=local_gpu,
    params:
        corpora=setting("corpora"),
        test=setting("test"),
        targets=setting("targets"),
        side=setting("side"),
        features=setting("features"),
        views=setting("views"),
    script:
        "../scripts/train_model.py"


use rule train_model as train_on_gpu with:
    output:
        models=directory("<work>/train_on_gpu/{experiment}/{train}/{percent}/{key}/models"),
    log:
        "<logs>/train_on_gpu/{experiment}.{train}.{percent}.{key}.log",
    group:
        lambda wildcards: None
    resources:
        **plan.gpu_resources,
        mem_mb=memory,
        runtime=minutes,


# Applies a side's models of every share. It is given no label of the test corpus.
rule predict_pair:
    input:
        models=planned(rules.train_model.output.models),
        matrix=planned(rules.merge_features.output.matrix),
        speakers=planned(rules.list_speakers.output.table),
        copies=planned(rules.find_copies.output.copies),
        # Only for a model that reads audio or frames.
        clips=planned(rules.list_clips.output.clips),
        frames=planned(rules.extract_features.output.extracted),
        probe=planned(rules.probe_extractor.output.probe),
    output:
        predictions="<work>/predict_pair/{experiment}/{train}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/predict_pair/{experiment}.{train}.{test}.{key}.log",
    group:
        when_brief("predict", unless_local="predict_pair")
    localrule: plan.is_light("predict_pair")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        testing=setting("testing"),
        features=setting("features"),
        views=setting("views"),
    script:
        "../scripts/predict_pair.py"


rule count_votes:
    input:
        voters=planned(rules.predict_pair.output.predictions),
    output:
        predictions="<work>/count_votes/{experiment}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/count_votes/{experiment}.{test}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/count_votes.py"


rule average_members:
    input:
        members=planned(rules.predict_pair.output.predictions),
    output:
        predictions="<work>/average_members/{experiment}/{train}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/average_members/{experiment}.{train}.{test}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        variant=setting("variant"),
    script:
        "../scripts/average_members.py"


# A published model has run as a feature set. This reads its outputs as the experiment's classes.
rule apply_model:
    input:
        matrix=planned(rules.merge_features.output.matrix),
        speakers=planned(rules.list_speakers.output.table),
        classes=planned(rules.name_classes.output.classes),
    output:
        predictions="<work>/apply_model/{experiment}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/apply_model/{experiment}.{test}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        published=setting("published"),
        targets=setting("targets"),
        split=setting("split"),
        variant=setting("variant"),
    script:
        "../scripts/apply_model.py"


rule import_predictions:
    input:
        labels=planned(rules.list_labels.output.table),
        reference=planned(rules.list_reference.output.reference),
        inspection=planned(rules.inspect_audio.output.inspection),
        classes=planned(rules.name_classes.output.classes),
    output:
        predictions="<work>/import_predictions/{experiment}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/import_predictions/{experiment}.{test}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=setting("files"),
        targets=setting("targets"),
        split=setting("split"),
        scale=setting("scale"),
        test_audio_used=setting("test_audio_used"),
    script:
        "../scripts/import_predictions.py"


# Here predictions meet the test labels.
rule score_pairs:
    input:
        predictions=planned(rules.predict_pair.output.predictions),
        labels=planned(rules.list_labels.output.table),
        rankings=planned(rules.rank_items.output.ranking),
        # For their learning curves.
        models=planned(rules.train_model.output.models),
        described_matrices=planned(rules.merge_features.output.matrix),
        described_labels=planned(rules.list_labels.output.table, "described_labels"),
        checks=planned(rules.check_audio.output.passed),
    output:
        tables=directory("<work>/score_pairs/{key}/tables"),
        accounts="<work>/score_pairs/{key}/accounts.json",
    log:
        "<logs>/score_pairs/{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        corpora=setting("corpora"),
        experiments=setting("experiments"),
        systems=setting("systems"),
        ranked=setting("ranked"),
        fitted=setting("fitted"),
        described=setting("described"),
        tables=setting("tables"),
        study=setting("study"),
    script:
        "../scripts/score_pairs.py"
