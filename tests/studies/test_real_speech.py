"""The paper's protocol on real samples, against a plain computation of the same steps."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from harness import Study

CORPORA = ["emodb", "javanese", "nemo", "ravdess", "tess", "turev", "ysed"]
PERCENTS = [50, 100]


@pytest.fixture(scope="module")
def study(shared, tmp_path_factory):
    corpora = {name: {"recipe": name, "path": str(shared / "corpora" / name)} for name in CORPORA}
    config = {"corpora": corpora, "experiments": {"paper": {"percents": PERCENTS}}}
    study = Study(tmp_path_factory.mktemp("real"), config)
    study.make("tables")
    return study


def load(study, corpus, dimension):
    results = study.folder / "results"
    features = pd.read_parquet(results / f"features/emo_large/{corpus}.parquet").set_index("item")
    labels = pd.read_parquet(results / f"labels/{corpus}.parquet").set_index("item")
    positive = labels.loc[features.index, f"{dimension}_class"].isin(["high", "positive"])
    return StandardScaler().fit_transform(features.to_numpy(float)), positive.to_numpy()


def plain_model(features, positive, percent):
    kept = []
    for side in (False, True):
        rows = np.flatnonzero(positive == side)
        distances = np.linalg.norm(features[rows] - features[positive != side].mean(0), axis=1)
        kept += list(rows[np.argsort(-distances)][: math.ceil(len(rows) * percent / 100)])
    features, positive = features[kept], positive[kept]
    scaler, counts = MinMaxScaler().fit(features), np.bincount(positive)
    weights = counts.max() / counts[positive.astype(int)]
    svm = SVC(kernel="linear", C=0.05).fit(scaler.transform(features), positive, weights)
    # Weka gives a column that is constant in training no weight.
    return lambda test: scaler.transform(test) @ svm.coef_[0] + svm.intercept_[0] > 0


def test_stored_features_are_the_reference_values(study, shared):
    reference = pd.read_parquet(shared / "reference/emo_large_emodb.parquet").set_index("file")
    ours = pd.read_parquet(study.folder / "results/features/emo_large/emodb.parquet")
    assert list(ours.columns) == ["item", *reference.columns]
    assert len(ours) == 535
    np.testing.assert_allclose(ours.set_index("item").loc[reference.index], reference, rtol=1e-4)


def test_emodb_has_the_reference_counts_and_distances(study, shared):
    reference = pd.read_csv(shared / "reference/open8_distance.csv").query("corpus == 'emodb'")
    ours = study.table("prototypicality").merge(reference, on=["dimension", "corpus"])
    assert len(ours) == 2
    assert ours["negative_x"].tolist() == ours["negative_y"].tolist()
    assert ours["positive_x"].tolist() == ours["positive_y"].tolist()
    np.testing.assert_allclose(ours["distance_x"], ours["distance_y"], rtol=1e-3)


@pytest.mark.parametrize("dimension", ["arousal", "valence"])
def test_every_score_is_that_of_the_plain_computation(study, dimension):
    data = {corpus: load(study, corpus, dimension) for corpus in CORPORA}
    scores = study.table("pairs").set_index(["dimension", "percent", "train", "test"])["ua"]
    differences = []
    for train in CORPORA:
        for percent in PERCENTS:
            model = plain_model(*data[train], percent)
            for test in (corpus for corpus in CORPORA if corpus != train):
                expected = 100 * balanced_accuracy_score(data[test][1], model(data[test][0]))
                differences.append(abs(scores[dimension, percent, train, test] - expected))
    # The solver's tolerance may move a clip that lies on the boundary.
    assert np.median(differences) < 0.01
    assert np.mean(differences) < 0.1
