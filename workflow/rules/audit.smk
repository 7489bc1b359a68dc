# Needs: each corpus's clips.
# Makes: what is known of each clip's audio, and the check that training waits for.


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
        mem_mb=memory(lambda w: 0.1 * plan.corpora[w.corpus].longest_seconds),
        runtime=minutes(lambda w: 0.002 * plan.corpora[w.corpus].seconds),
    params:
        arguments,
    shell:
        SCRIPT


rule check_audio:
    input:
        spec=spec_path(f"check/{plan.audio_check}"),
        audio=collect("results/work/audio/{corpus}.parquet", corpus=plan.corpora),
    output:
        passed=audio_check_path(plan.audio_check),
    log:
        "results/logs/check_audio.log",
    priority: 80
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
