"""A change runs the jobs that it affects, and no others."""

import os
import shutil
import sys
from collections import Counter
from itertools import permutations

import pytest

from harness import JOB, copy_project, tiny_corpus, tiny_study

CORPORA = list("abcdefgh")
PAIRS = set(permutations(CORPORA, 2))
AUDIO_RULES = {"extract_features", "merge_features", "inspect_audio"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("finished"), CORPORA, percents=[100])
    study.run()
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "moved")


def of(jobs, rule, *names):
    """The values of some wildcards, over one rule's jobs."""
    found = [tuple(wildcards[name] for name in names) for one, wildcards in jobs if one == rule]
    return {values[0] if len(names) == 1 else values for values in found}


def rules(jobs):
    return {rule for rule, _ in jobs}


def assert_only_depends_on(jobs, corpus, pairs=PAIRS):
    assert {wildcards["corpus"] for _, wildcards in jobs if "corpus" in wildcards} == {corpus}
    assert of(jobs, "train_model", "corpus") == {corpus}
    assert of(jobs, "predict_pair", "train", "test") == {pair for pair in pairs if corpus in pair}
    assert "score_pairs" in rules(jobs)


def in_a_clone(study):
    clone = copy_project(study.folder)
    study.launcher = (sys.executable, "-m", "snakemake")
    return clone


def test_nothing_runs_in_a_moved_clone_with_reordered_keys(study):
    in_a_clone(study)
    study.config = dict(reversed(study.config.items()))
    study.config["corpora"] = dict(reversed(study.config["corpora"].items()))
    paper = study.config["experiments"]["paper"]
    study.config["experiments"]["paper"] = {"svm": {"c": 0.05}} | dict(reversed(paper.items()))
    assert study.jobs() == []


@pytest.mark.parametrize("records", ["kept", "lost"])
def test_another_c_trains_again_and_extracts_nothing(study, records):
    if records == "lost":
        shutil.rmtree(study.folder / ".snakemake")
    study.config["experiments"]["paper"]["svm"] = {"c": 1}
    jobs = study.jobs()
    assert of(jobs, "train_model", "corpus") == set(CORPORA)
    assert of(jobs, "predict_pair", "train", "test") == PAIRS
    assert not rules(jobs) & {*AUDIO_RULES, "write_labels", "rank_items"}


def test_a_dry_run_of_other_settings_changes_nothing(study):
    study.config["seed"] = 1
    assert study.jobs()
    del study.config["seed"]
    assert study.jobs() == []


def test_a_label_mapping_extracts_nothing(study):
    study.config["corpora"]["c"]["mapping"] = {"neutral": {"arousal": "low", "valence": "negative"}}
    jobs = study.jobs()
    assert not rules(jobs) & AUDIO_RULES
    # Predictions for the corpus never saw its labels, so they stand.
    assert_only_depends_on(jobs, "c", [("c", test) for test in CORPORA if test != "c"])


def test_one_more_share_trains_only_its_models(study):
    study.config["experiments"]["paper"]["percents"] = [50, 100]
    jobs = study.jobs()
    assert of(jobs, "train_model", "corpus", "percent") == {(corpus, "50") for corpus in CORPORA}
    assert of(jobs, "predict_pair", "train", "test") == PAIRS
    assert not rules(jobs) & {*AUDIO_RULES, "write_labels", "rank_items"}


def test_a_ninth_corpus_adds_its_sixteen_pairs_and_leaves_no_trace_when_removed(study):
    before = study.table_bytes()
    study.config["corpora"]["ninth"] = tiny_corpus(study.folder / "ninth")
    jobs = study.jobs()
    assert_only_depends_on(jobs, "ninth", permutations([*CORPORA, "ninth"], 2))
    assert len(of(jobs, "predict_pair", "train", "test")) == 16
    study.run()
    assert "ninth" in set(study.table("pairs")["test"])
    assert study.jobs() == []

    del study.config["corpora"]["ninth"]
    assert not any("corpus" in wildcards or "test" in wildcards for _, wildcards in study.jobs())
    study.run()
    assert study.table_bytes() == before


def edit(folder):
    clip = folder / "s0_anger.wav"
    clip.write_bytes(clip.read_bytes()[:-2] + b"\1\0")


def add(folder):
    shutil.copy(folder / "s0_anger.wav", folder / "new.wav")
    with (folder / "labels.csv").open("a") as sheet:
        sheet.write("new.wav,s0,anger\n")


def remove(folder):
    sheet = folder / "labels.csv"
    sheet.write_text("".join(sheet.read_text().splitlines(keepends=True)[:-1]))


def replace_by_older(folder):
    edit(folder)
    os.utime(folder / "s0_anger.wav", (1e9, 1e9))


@pytest.mark.parametrize("change", [edit, add, remove, replace_by_older])
def test_one_clip_reruns_one_shard_and_what_depends_on_its_corpus(study, change):
    change(study.folder / "d")
    jobs = study.jobs()
    assert of(jobs, "extract_features", "corpus", "shard") == {("d", "0")}
    assert_only_depends_on(jobs, "d")


def test_a_feature_set_is_extracted_once_and_a_removed_experiment_leaves_no_row(study):
    before = study.table_bytes()
    paper = study.config["experiments"]["paper"]
    second = study.config["experiments"]["second"] = paper | {"corpora": ["a", "b"]}
    assert not rules(study.jobs()) & AUDIO_RULES
    second["features"] = "emobase"
    extracted = of(study.jobs(), "extract_features", "feature_set", "corpus")
    assert extracted == {("emobase", "a"), ("emobase", "b")}
    study.run()

    second["features"] = "is09"
    assert not rules(study.jobs()) & AUDIO_RULES
    study.run("tables")
    scores = study.table("pairs").pivot_table("ua", ["dimension", "train", "test"], "experiment")
    assert len(both := scores.dropna()) >= 4
    assert both["second"].tolist() == both["paper"].tolist()

    del study.config["experiments"]["second"]
    study.run()
    assert study.table_bytes() == before
    assert not list(study.folder.glob("results/figures/**/*second*"))
    assert "second" not in (study.folder / "results/tables/pairs.csv").read_text()


@pytest.mark.parametrize(
    ("file", "runs", "spared"),
    [
        ("crossemo/plotting.py", "write_report", {*AUDIO_RULES, "train_model", "score_pairs"}),
        ("crossemo/cross_corpus/svm.py", "train_model", {*AUDIO_RULES, "write_labels"}),
        ("crossemo/features/engine.py", "extract_features", {"inspect_audio", "write_labels"}),
        ("crossemo/features/configs/source.conf.inc", "extract_features", {"inspect_audio"}),
        ("scripts/predict_pair.py", "predict_pair", {*AUDIO_RULES, "train_model"}),
    ],
)
def test_edited_code_reruns_the_stages_that_use_it(study, file, runs, spared):
    with (in_a_clone(study) / "workflow" / file).open("a") as source:
        source.write("\n")
    found = rules(study.jobs())
    assert runs in found
    assert not found & spared


@pytest.mark.parametrize(
    ("library", "runs", "spared"),
    [
        ("opensmile", "extract_features", {"inspect_audio"}),
        ("soxr", "extract_features", set()),
        ("scikit_learn", "train_model", AUDIO_RULES),
        ("matplotlib", "write_report", {*AUDIO_RULES, "train_model", "score_pairs"}),
    ],
)
def test_an_upgraded_library_reruns_the_stages_that_use_it(study, tmp_path, library, runs, spared):
    record = tmp_path / "upgraded" / f"{library}-99.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {library}\nVersion: 99.0\n")
    study.env = {"PYTHONPATH": str(record.parent)}
    found = rules(study.jobs())
    assert runs in found
    assert not found & spared


def test_the_paper_study_needs_few_cluster_submissions(study):
    del study.config["experiments"]
    # Only the rules that go to the cluster ask for a run time.
    jobs = JOB.findall(study.run("--dry-run", "--forceall"))
    counts = Counter(rule for rule, details in jobs if "runtime=" in details)
    assert counts["train_model"] == 32
    # The eight open corpora have ten shards more than these.
    assert counts.total() + 10 <= 80
