"""What users see before anything is computed."""

import re
import subprocess

import pytest
import yaml

from crossemo.planning import corpora
from crossemo.provenance import PROJECT
from harness import Study, jobs_in, tiny_study

STAGES = ["corpora", "audit", "features", "predictions", "tables", "figures", "models", "report"]


@pytest.fixture
def open_corpora(tmp_path):
    return Study(tmp_path, yaml.safe_load((PROJECT / "config/open.yaml").read_text()))


def written(folder):
    return {path.name for path in folder.iterdir()} - {".snakemake", "study.yaml"}


def test_a_dry_run_shows_the_whole_fan_out_before_any_download(open_corpora):
    counts = open_corpora.counts()
    assert (counts["download_corpus"], counts["merge_features"]) == (8, 8)
    assert counts["extract_features"] > 8
    assert (counts["train_model"], counts["predict_pair"]) == (32, 56)
    assert not counts["generate_corpus"]
    assert not written(open_corpora.folder)


def test_the_graphs_show_it_too(open_corpora):
    assert open_corpora.run("--dag").count('label = "predict_pair') == 56
    assert open_corpora.run("--rulegraph").count('label = "predict_pair') == 1
    assert not written(open_corpora.folder)


def test_each_stage_has_a_target(open_corpora):
    assert set(open_corpora.run("--list-target-rules").split()) >= set(STAGES)
    assert "train_model" not in open_corpora.counts("corpora", "audit", "features")


def test_a_bare_snakemake_plans_the_demo_with_both_studies(tmp_path):
    command = [*Study(tmp_path, {}).launcher, "--dry-run"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    rules = [rule for rule, _ in jobs_in(printed.stdout + printed.stderr)]
    assert (rules.count("generate_corpus"), rules.count("predict_pair")) == (10, 56)
    assert {"fit_mixture", "write_report"} <= set(rules)


def test_a_config_without_corpora_does_not_fall_back_on_the_demo(tmp_path):
    assert "corpora: this key is needed" in Study(tmp_path, {"seed": 1}).run(succeeds=False)


def test_a_fault_is_one_message_before_any_job(tmp_path):
    study = tiny_study(tmp_path, selector="randon")
    printed = study.run(succeeds=False).splitlines()
    assert len(printed) == 2
    assert re.search(
        r"paper\.selector: unknown value 'randon'; the nearest is 'random'", printed[1]
    )
    assert written(tmp_path) == {"a", "b"}


def test_a_corpus_with_one_class_is_named(tmp_path):
    study = tiny_study(tmp_path)
    study.config["corpora"]["b"]["where"] = {"emotion": ["anger", "happiness"]}
    printed = study.run(succeeds=False)
    assert "corpus 'b' has one class of arousal" in printed
    assert "Traceback" not in printed


def test_one_clip_changes_one_shard_even_where_the_corpus_outgrows_its_shards(tmp_path):
    # Planning decodes no audio, so spans of files that do not exist will do.
    per_shard = corpora.SHARD_LEAST_ITEMS
    rows = [f"{n}.wav,0,4,s{n % 7},{('anger', 'calm')[n % 2]}\n" for n in range(3 * per_shard + 5)]
    study = tiny_study(tmp_path)
    sheet = tmp_path / "a/labels.csv"
    sheet.write_text("file,start,end,speaker,emotion\n" + "".join(rows[: 3 * per_shard - 1]))
    shards = [one["shard"] for rule, one in study.jobs() if rule == "extract_features"]
    assert sorted(shards) == ["0", "0", "1", "2"]
    listings = [f"results/specs/clips/a/{shard}.json" for shard in range(3)]
    study.run(*listings)

    with sheet.open("a") as file:
        file.write(rows[-1])
    assert len(study.jobs(*listings)) == 1
    study.run(*listings)
    with sheet.open("a") as file:
        file.write(rows[-2])
    assert len(study.jobs(*listings)) == 1


def test_many_tiny_clips_are_spread_over_shards_too(tmp_path):
    rows = [f"{n}.wav,0,0.2,s{n % 7},{('anger', 'calm')[n % 2]}\n" for n in range(10_000)]
    study = tiny_study(tmp_path)
    (tmp_path / "a/labels.csv").write_text("file,start,end,speaker,emotion\n" + "".join(rows))
    assert study.counts("features")["extract_features"] == 3 + 1
