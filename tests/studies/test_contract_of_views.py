"""The contract, for a user's models on every view of a dataset and every kind of target."""

import numpy as np
import pandas as pd
import pytest

from disguise import assert_same_predictions, disguised
from harness import Study, with_methods
from planted import hummed_corpus, planted_study

# Each turns its view into a few numbers, from which least squares learn all targets at once.
MODELS = """
import numpy as np
from crossemo import Model

class OnVectors(Model):
    name, multi_target, takes_soft_labels = "on_vectors", True, True

    def numbers(self, items):
        return items.vectors

    def design(self, items):
        return np.column_stack([self.numbers(items), np.full(len(items), 30)]).astype(float)

    def fit(self, train):
        design, ideal = self.design(train), np.hstack([labels.ideal for labels in train.targets])
        penalised = design.T @ design + np.eye(design.shape[1])
        self.weights = np.linalg.solve(penalised, design.T @ ideal)

    def predict(self, items):
        assert not items.targets and items.speakers is None
        return self.design(items) @ self.weights

class OnFrames(OnVectors):
    name, views = "on_frames", ("frames",)

    def numbers(self, items):
        return [np.arcsinh(frames[:, 0].mean(axis=0)) for frames in items.frames]

class OnAudio(OnVectors):
    name, views = "on_audio", ("audio",)

    def numbers(self, items):
        return [np.log(np.abs(np.fft.rfft(sound, 4000))[[250, 1500]] + 1) for sound in items.audio]

class OnText(OnVectors):
    name, views = "on_text", ("text",)

    def numbers(self, items):
        return [[9 * ("good" in words), 9 * ("very" in words)] for words in items.text]
"""
PEEKING = """
from crossemo.models.learners.ridge import Ridge

class Peeking(Ridge):
    name = "peeking"

    def predict(self, items):
        return super().predict(items.replace(vectors=items.vectors - items.vectors.mean(axis=0)))

class Honest(Peeking):
    name, uses_test_audio = "honest", True

    def fit(self, train, test):
        assert len(test) and not test.targets
        super().fit(train)
"""
ACROSS = {"features": "is09", "train": ["a"], "test": ["b"], "percents": [100]}
TARGETS = {
    "classes": {"dimensions": ["arousal", "valence"]},
    "distributions": {"dimensions": ["valence"], "soft_labels": True},
    "ratings": {"dimensions": ["arousal", "valence"], "task": "regression"},
    "own_classes": {"dimensions": ["sarcasm"]},
    "own_numbers": {"dimensions": ["phq8"], "task": "regression"},
}
EXPERIMENTS = {
    f"{view}-{target}": ACROSS | {"learner": f"on_{view}"} | TARGETS[target]
    for view, targets in {
        "vectors": TARGETS,
        "frames": ["classes"],
        "audio": ["ratings"],
        "text": ["own_classes"],
    }.items()
    for target in targets
}
EXPERIMENTS["audio-augmented"] = EXPERIMENTS["audio-ratings"] | {"augment": [{"noise": 30}]}


def predictions(study, name):
    frame = pd.read_parquet(study.folder / f"results/predictions/{name}/a/b.parquet")
    return frame.set_index(["dimension", "item"]).sort_index()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, corpora = tmp_path_factory.mktemp("views"), {}
    for name in "ab":
        corpora[name] = hummed_corpus(folder / name) | {"scales": {"phq8": [0, 24]}}
        sheet = pd.read_csv(folder / name / "labels.csv")
        is_good = sheet["valence"] > 3
        sheet.assign(
            text=np.where(is_good, "good", "bad") + np.where(sheet["arousal"] > 3, " very", ""),
            Sarcasm=np.where(is_good, "No", "Yes"),
            phq8=np.where(is_good, 3, 21),
        ).to_csv(folder / name / "labels.csv", index=False)
    study = with_methods(Study(folder, {"corpora": corpora, "experiments": EXPERIMENTS}), MODELS)
    study.run("tables")
    return study


@pytest.fixture(scope="module")
def disguise(study, tmp_path_factory):
    labels = ["arousal", "valence", "Sarcasm", "phq8"]
    return disguised(study, tmp_path_factory.mktemp("disguised") / "study", "b", labels=labels)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_planted_signal_is_found(study, name):
    rows = study.table("pairs").query("experiment == @name")
    assert list(rows["dimension"]) == EXPERIMENTS[name]["dimensions"]
    assert (rows["ccc"] > 0.8 if "task" in EXPERIMENTS[name] else rows["ua"] > 85).all()


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_neither_test_labels_nor_names_of_files_reach_a_prediction(study, disguise, name):
    assert_same_predictions(study, disguise, name)


def test_soft_labels_and_augmented_copies_change_what_is_learnt(study):
    soft, hard = (
        predictions(study, f"vectors-{n}").loc["valence"] for n in ("distributions", "classes")
    )
    # Ratings of 2 and 5 lean by 0.25 and 1 to the positive class.
    assert soft["score"].min() > hard["score"].min() + 0.3
    clean, noisy = (predictions(study, f"audio-{name}") for name in ("ratings", "augmented"))
    assert not np.allclose(clean["prediction"], noisy["prediction"], atol=1e-5)


def test_the_stored_labels_have_the_columns_that_are_learnt(study):
    labels = pd.read_parquet(study.folder / "results/labels/a.parquet")
    assert set(zip(labels["sarcasm_class"], labels["phq8"], strict=True)) == {
        ("no", 1.5),
        ("yes", 4.5),
    }


def test_a_model_that_peeks_at_the_test_batch_must_say_so(tmp_path):
    keys = {"train": ["a"], "test": ["b"], "dimensions": ["valence"], "normalisation": "training"}
    study = with_methods(planted_study(tmp_path, "ab", one=keys | {"learner": "peeking"}), PEEKING)
    assert "answers otherwise for a clip alone" in study.run("tables", succeeds=False)
    assert not (tmp_path / "results/predictions").exists()
    experiments = study.config["experiments"]
    experiments["declared"] = experiments["one"] | {"learner": "honest"}
    experiments["blind"] = experiments["one"] | {"learner": "ridge"}
    experiments["one"]["test_audio_used"] = True
    study.run("tables")
    used = study.table("experiments").set_index("experiment")["test_audio_used"]
    assert used.to_dict() == {"one": "yes", "declared": "yes", "blind": "no"}
