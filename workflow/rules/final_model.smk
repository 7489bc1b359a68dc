# Needs: the models of train_model. Makes: each experiment's final model and its card, which
# `crossemo predict` reads.


# The final model's card says what it scores when it is applied in other ways than the experiment's.
use rule predict_pair as validate_model with:
    output:
        predictions="<work>/validate_model/{experiment}/{train}/{test}/{key}/predictions.parquet",
    log:
        "<logs>/validate_model/{experiment}.{train}.{test}.{key}.log",


rule build_model:
    input:
        alone=planned(rules.train_model.output.models, "alone"),
        adapted=planned(rules.train_model.output.models, "adapted"),
        predictions=planned(rules.validate_model.output.predictions),
        labels=planned(rules.list_labels.output.table),
        unseen_matrices=planned(rules.merge_features.output.matrix),
        unseen_models=planned(rules.train_model.output.models, "unseen_models"),
        unseen_speakers=planned(rules.list_speakers.output.table),
        inspections=planned(rules.inspect_audio.output.inspection),
        checks=planned(rules.check_audio.output.passed),
        # Only for a model that reads audio or frames.
        clips=planned(rules.list_clips.output.clips),
        frames=planned(rules.extract_features.output.extracted),
        probe=planned(rules.probe_extractor.output.probe),
    output:
        models=directory("<work>/build_model/{experiment}/{key}/models"),
    log:
        "<logs>/build_model/{experiment}.{key}.log",
    localrule: plan.is_light("build_model")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        card=setting("card"),
        corpora=setting("corpora"),
        systems=setting("systems"),
        percents=setting("percents"),
        unseen=setting("unseen"),
        features=setting("features"),
        views=setting("views"),
        seed=setting("seed"),
    script:
        "../scripts/build_model.py"


# In place of build_model, for an ensemble or a published model.
rule assemble_model:
    input:
        models=planned(rules.build_model.output.models),
        classes=planned(rules.name_classes.output.classes),
        checks=planned(rules.check_audio.output.passed),
    output:
        models=directory("<work>/assemble_model/{experiment}/{key}/models"),
    log:
        "<logs>/assemble_model/{experiment}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        targets=setting("targets"),
        members=setting("members"),
    script:
        "../scripts/assemble_model.py"
