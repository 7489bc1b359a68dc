"""The contract for the learners that read an encoder's frames, and what their jobs ask for."""

import io
import shutil
import sys
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

from crossemo.commands.cli import main
from crossemo.errors import InputError
from disguise import assert_same_predictions, disguised
from harness import Study, plan_of
from planted import hummed_corpus, planted_study
from random_encoders import save

pytestmark = pytest.mark.embeddings

USUAL = {"features": "tiny", "percents": [100], "normalisation": "training"}
TUNED = USUAL | {"learner": "finetune", "finetune": {"layers": 1, "epochs": 2}}
ACROSS = {"train": ["a"], "test": ["b"]}
EXPERIMENTS = {
    "tuned": TUNED | ACROSS,
    "folds": TUNED | {"corpora": ["b"], "folds": "fold"},
    "split": TUNED | {"corpora": ["b"], "split": "partition", "task": "regression"},
    "lora": TUNED | ACROSS | {"finetune": {"lora": 2, "epochs": 2}, "adaptation": "mmd"},
    "head": USUAL | ACROSS | {"learner": "neural", "neural": {"epochs": 2}},
}


def predictions(study, name):
    [file] = (study.folder / "results/predictions" / name).rglob("*.parquet")
    return pd.read_parquet(file).set_index(["dimension", "item"]).sort_index()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finetune")
    corpora = {name: hummed_corpus(folder / name) for name in "ab"}
    sheet, speakers = pd.read_csv(folder / "b/labels.csv"), np.arange(48) // 8
    parts = np.array(["train"] * 4 + ["dev", "test"])[speakers]
    sheet.assign(fold=speakers // 3, partition=parts).to_csv(folder / "b/labels.csv", index=False)
    save(folder / "encoder", "whisper")
    sets = {"tiny": {"encoder": "encoder", "layers": [1, 2], "precision": "float32"}}
    study = Study(folder, {"corpora": corpora, "feature_sets": sets, "experiments": EXPERIMENTS})
    study.make()
    return study


@pytest.fixture(scope="module")
def disguise(study, tmp_path_factory):
    return disguised(study, tmp_path_factory.mktemp("disguised") / "study", "b", "s5")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_planted_signal_is_found(study, name):
    rows = study.table("pairs").query("experiment == @name")
    assert list(rows["dimension"]) == ["arousal", "valence"]
    assert (rows["ccc"] > 0.8 if "task" in EXPERIMENTS[name] else rows["ua"] > 85).all()


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_neither_test_labels_nor_names_of_files_reach_a_prediction(study, disguise, name):
    last_fold = [f"{n}.wav" for n in range(24, 48)]
    assert_same_predictions(study, disguise, name, last_fold if name == "folds" else None)


@pytest.mark.parametrize("name", ["tuned", "head"])
def test_predict_gives_the_studys_answers_from_any_folder(study, name, monkeypatch, capsys):
    from crossemo.models.recogniser.final import load_model

    model = study.folder / "results/models" / name / "valence"
    assert load_model(model).voters.alone[0].chosen["network_share"] > 0
    files = [study.folder / f"b/{number}.wav" for number in range(4)]
    arguments = [*map(str, [model, *files]), "--assume-speech"]
    monkeypatch.setattr(sys, "argv", ["crossemo", "predict", *arguments])
    with pytest.raises(SystemExit):
        main()
    said = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = predictions(study, name).loc["valence"].loc[[file.name for file in files]]
    assert list(said["label"]) == list(expected["label"])
    np.testing.assert_allclose(said["score"], expected["score"], rtol=0.01)


def test_the_report_shows_each_fits_learning_curve(study):
    curves = study.table("learning_curves")
    rows = {"folds": 4, "head": 2, "lora": 2, "split": 2, "tuned": 2}
    assert curves.groupby("experiment").size().to_dict() == rows
    assert curves.query("experiment == 'head'")["training_loss"].diff().max() < 0
    assert (study.folder / "results/report.html").read_text().count("Loss by epoch") >= len(rows)


def test_only_fine_tuning_asks_for_a_gpu_and_it_asks_for_more_time(study):
    with chdir(study.folder):
        plans = [plan_of(study.config | gpus) for gpus in ({}, {"gpu_partition": "cards"})]
    plain, on_gpus = (
        {
            job.wildcards["experiment"]: job
            for job in plan.jobs.values()
            if "percent" in job.wildcards
        }
        for plan in plans
    )
    assert [name for name, job in plain.items() if not job.needs.gains_from_gpu] == ["head"]
    assert plain["tuned"].needs.seconds > plain["head"].needs.seconds
    assert plain["tuned"].key == on_gpus["tuned"].key


def test_a_dry_run_states_the_frames_size_and_the_gpus_rule(study, tmp_path):
    other = study.copy(tmp_path / "study")
    shutil.rmtree(other.folder / "results")
    other.config |= {"gpus": 1, "experiments": {"tuned": EXPERIMENTS["tuned"]}}
    printed = other.run("--dry-run")
    assert "of which frames in the cache take 0.3 MB" in printed
    assert "train_on_gpu" in printed and "train_model" not in printed


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"features": "is09"}, "needs the `features` of one speech encoder"),
        ({"compare_layers": True}, "does not go with `learner: finetune`"),
        ({"learner": "ridge", "finetune": {}, "adaptation": "dann"}, "needs `learner: neural`"),
    ],
)
def test_what_cannot_be_fine_tuned_is_refused(study, keys, message):
    with chdir(study.folder), pytest.raises(InputError, match=message):
        plan_of(study.config | {"experiments": {"one": TUNED | ACROSS | keys}})


def test_features_without_frames_are_refused_with_the_remedy(tmp_path):
    study = planted_study(tmp_path, "ab", one={"learner": "neural"})
    with chdir(tmp_path), pytest.raises(InputError, match=r"reads frames.*frames: false"):
        plan_of(study.config)
