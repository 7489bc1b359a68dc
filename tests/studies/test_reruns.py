"""A change runs the jobs that it affects, no others, and extracts no clip twice."""

import json
import os
import shutil

import pytest

from crossemo.features.extractor import Extractor
from harness import tiny_corpus, tiny_study

CORPORA = list("abc")
AUDIO_RULES = {"extract_features", "merge_features", "inspect_audio"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("finished"), CORPORA)
    study.make("tables")
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "moved")


@pytest.fixture
def extracted(monkeypatch):
    """The items that go through an extractor."""
    items, extract = [], Extractor.extract

    def counting(self, clips, *more):
        items.extend(clips.keys() - {"probe"})
        return extract(self, clips, *more)

    monkeypatch.setattr(Extractor, "extract", counting)
    return items


def of(jobs, rule):
    return {title.removeprefix("is09.") for one, title in jobs if one == rule}


def rules(jobs):
    return {rule for rule, _ in jobs}


def test_nothing_runs_in_a_moved_folder_with_reordered_keys(study):
    study.config = dict(reversed(study.config.items()))
    study.config["corpora"] = dict(reversed(study.config["corpora"].items()))
    paper = study.config["experiments"]["paper"]
    study.config["experiments"]["paper"] = {"svm": {"c": 0.05}} | dict(reversed(paper.items()))
    assert study.make("tables") == []


def test_an_unchanged_rerun_opens_no_audio(finished, monkeypatch):
    finished.make("tables")
    opened, real = [], open
    monkeypatch.setattr(
        "builtins.open", lambda file, *a, **k: opened.append(str(file)) or real(file, *a, **k)
    )
    assert finished.make("tables") == []
    assert not [file for file in opened if file.endswith(".wav")]
    os.utime(finished.folder / "a/s0_anger.wav")
    assert finished.make("tables") == []
    assert [file for file in opened if file.endswith(".wav")] == ["a/s0_anger.wav"]


def test_another_c_trains_again_and_extracts_nothing(study):
    study.config["experiments"]["paper"]["svm"] = {"c": 1}
    jobs = study.make("tables")
    assert of(jobs, "train_model") == of(jobs, "predict_corpus") == set(CORPORA)
    assert not rules(jobs) & {*AUDIO_RULES, "read_corpus"}


def test_a_label_mapping_trains_its_corpus_again_and_spares_the_predictions_for_it(study):
    study.config["corpora"]["c"]["mapping"] = {"neutral": {"valence": "negative"}}
    jobs = study.make("tables")
    assert not rules(jobs) & AUDIO_RULES
    assert (of(jobs, "train_model"), of(jobs, "predict_corpus")) == ({"c"}, {"a", "b"})


def test_a_further_corpus_trains_only_itself_and_leaves_no_trace_when_removed(study):
    before = study.table_bytes()
    study.config["corpora"]["fourth"] = tiny_corpus(study.folder / "fourth")
    jobs = study.make("tables")
    assert of(jobs, "train_model") == of(jobs, "merge_features") == {"fourth"}
    del study.config["corpora"]["fourth"]
    assert "train_model" not in rules(study.make("tables"))
    assert study.table_bytes() == before
    assert not list(study.folder.glob("results/**/*fourth*"))


def test_one_edited_clip_is_all_that_is_extracted(study, extracted):
    clip = study.folder / "b/s0_anger.wav"
    clip.write_bytes(clip.read_bytes()[:-2] + b"\1\0")
    os.utime(clip, (1e9, 1e9))
    assert of(study.make("tables"), "train_model") == {"b"}
    assert extracted == ["s0_anger.wav"]


def moved(study):
    (study.folder / "a").rename(study.folder / "elsewhere")
    study.config["corpora"]["a"] = {"sheet": "elsewhere/labels.csv"}


def renamed(study):
    sheet = study.folder / "a/labels.csv"
    for clip in study.folder.glob("a/*.wav"):
        clip.rename(clip.with_name(f"{clip.stem[::-1]}.wav"))
        sheet.write_text(sheet.read_text().replace(clip.name, f"{clip.stem[::-1]}.wav"))


def in_a_second_work_folder(study):
    for made in ("results", ".snakemake"):
        shutil.rmtree(study.folder / made)


def with_only_the_feature_files(study):
    (study.folder / "results/features").rename(study.folder / "features")
    for made in ("results", ".snakemake", "cache"):
        shutil.rmtree(study.folder / made)
    shutil.copytree(study.folder / "features", study.folder / "results/features")


@pytest.mark.parametrize(
    "change", [moved, renamed, in_a_second_work_folder, with_only_the_feature_files]
)
def test_the_same_audio_gives_the_same_scores_without_extraction(study, extracted, change):
    before = study.table("pairs")
    change(study)
    study.make("tables")
    assert extracted == []
    assert study.table("pairs").equals(before)


def test_a_moved_corpus_is_not_even_trained_on_again(study):
    moved(study)
    assert rules(study.make("tables")).isdisjoint({"merge_features", "train_model", "score_pairs"})


def test_other_cuts_of_the_same_clips_extract_nothing_and_a_grown_sample_only_the_rest(
    study, extracted
):
    study.config["corpora"]["c"] = {"sheet": "a/labels.csv", "where": {"speaker": ["s0", "s1"]}}
    study.config["corpora"]["a"]["where"] = {"speaker": ["s2", "s3", "s4"]}
    study.make("features")
    assert extracted == []
    study.config["corpora"]["d"] = tiny_corpus(study.folder / "d") | {"sample": 12}
    study.make("features")
    del study.config["corpora"]["d"]["sample"]
    study.make("features")
    assert len(extracted) == len(set(extracted)) == 20


def test_a_feature_set_is_extracted_once_however_often_it_is_switched(study, extracted):
    for features in ("emobase", "is09", "emobase"):
        study.config["experiments"]["paper"]["features"] = features
        study.make("features")
    assert len(extracted) == 60


def test_a_cleared_or_damaged_cache_costs_time_and_nothing_else(study):
    before = study.table_bytes()
    first, *others = sorted(study.folder.glob("cache/features/*/*.arrow"))
    first.write_bytes(first.read_bytes()[:1000])
    others[0].unlink()
    shutil.rmtree(study.folder / "results")
    assert len(of(study.make("tables"), "extract_features")) == 2
    assert study.table_bytes() == before


def test_a_deleted_or_edited_result_is_restored(study):
    results = study.folder / "results"
    kept = {
        name: (results / name).read_bytes()
        for name in ("tables/pairs.csv", "features/is09/a.parquet")
    }
    (results / "tables/pairs.csv").write_text("edited")
    (results / "features/is09/a.parquet").unlink()
    assert rules(study.make("tables")) <= {"merge_features"}
    assert {name: (results / name).read_bytes() for name in kept} == kept


def test_the_manifest_names_what_every_public_file_was_made_from(study):
    results = study.folder / "results"
    manifest = json.loads((results / "manifest.json").read_text())
    files = {str(file.relative_to(results)) for file in results.glob("[!w]*/**/*.*")}
    assert manifest.keys() == files | {"audit.txt"}
    assert (results / "work/score_pairs" / manifest["tables/pairs.csv"]["made_from"]).is_file()


def test_features_of_other_values_are_not_taken_from_the_cache(study, extracted):
    shutil.rmtree(study.folder / "results")
    [probe] = study.folder.glob("cache/features/*/probe-*.json")
    probe.write_text(json.dumps([1.01 * value for value in json.loads(probe.read_text())]))
    study.make("features")
    assert len(extracted) == 60
