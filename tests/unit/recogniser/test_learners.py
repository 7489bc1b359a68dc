import numpy as np
import pytest
from sklearn.linear_model import Ridge

from crossemo.errors import InputError
from crossemo.evaluation.tasks import CLASSIFICATION
from crossemo.models.dataset import Dataset, Labels
from crossemo.models.learners import ridge, svm
from crossemo.models.learners.ridge import fit_ridge, held_out_outputs, item_weights, tune_ridge


def examples(features, targets, corpora):
    labels = Labels(targets, CLASSIFICATION.ideal_outputs(targets))
    return Dataset.of(features, corpora=corpora, groups=corpora, targets=(labels,))


def cell_weights(corpora, targets):
    return item_weights(examples(np.zeros((len(targets), 1)), targets, corpora))


def problem(items, width, seed=0):
    """Correlated features, and overlapping classes of unequal size."""
    random = np.random.default_rng(seed)
    positive = random.random(items) < 0.3
    features = random.normal(size=(items, 8)) @ random.normal(size=(8, width))
    features += random.normal(size=(items, width)) + 3
    features += np.outer(positive, random.normal(size=width)) * 2 / np.sqrt(width)
    return features.astype(np.float32), positive


@pytest.mark.parametrize("c", [0.05, 1])
def test_the_linear_time_svm_agrees_with_the_exact_one(monkeypatch, c):
    features, positive = problem(12000, 200)
    train, test, truth = (features[:1500], positive[:1500], c), features[1500:], positive[1500:]
    exact = svm.fit_svm(*train)
    monkeypatch.setattr(svm, "MOST_EXACT_ITEMS", 0)
    scores = [test @ weights + bias for weights, bias in (exact, svm.fit_svm(*train))]
    uas = [50 * (np.mean(one[truth] > 0) + np.mean(one[~truth] <= 0)) for one in scores]
    assert uas[0] > 65
    assert uas[1] == pytest.approx(uas[0], abs=0.5)
    assert np.corrcoef(*scores)[0, 1] > 0.999


def test_ridge_matches_scikit_learn():
    features, targets = problem(300, 50)[0], np.arange(300) % 3
    weights = cell_weights(np.arange(300) // 200, targets)
    indicators = np.eye(3)[targets]
    vectors, bias = fit_ridge(features, indicators, weights, 1e-2)
    theirs = Ridge(1e-2 * 50).fit(features.astype(float), indicators, weights)
    expected = theirs.predict(features) - weights @ indicators
    np.testing.assert_allclose(features @ vectors.T + bias, expected, atol=1e-3)


def test_corpora_weigh_alike_and_their_classes_nearly_so():
    corpora = np.repeat([0, 1], [1000, 100])
    targets = np.concatenate([np.arange(1000) < 100, np.arange(100) < 50]).astype(int)
    weights = cell_weights(corpora, targets)
    np.testing.assert_allclose(np.bincount(2 * corpora + targets, weights), 0.25, atol=0.006)


def test_held_out_outputs_equal_refitting_without_each_fold():
    random = np.random.default_rng(0)
    features, truth, folds = (
        random.normal(size=(30, 9)),
        random.normal(size=(30, 2)),
        np.arange(30) % 3,
    )
    found = held_out_outputs(features @ features.T + 2 * np.eye(30), truth, folds)
    for fold in range(3):
        own = folds == fold
        refitted = Ridge(2, fit_intercept=False).fit(features[~own], truth[~own])
        np.testing.assert_allclose(found[own], refitted.predict(features[own]), atol=1e-9)


def test_tuning_avoids_a_penalty_that_overfits_and_one_that_learns_nothing():
    features, positive = problem(200, 190)
    features += np.outer(positive, np.ones(190)).astype(np.float32) - 3
    validation = examples(features, positive * 1, np.arange(200) // 10).validation()
    assert tune_ridge(validation, [1e-6, 1e-2, 1e3])["penalty"] == 1e-2


def fitted_ridge(features, targets, corpora, **settings):
    model = ridge.Ridge(ridge.RidgeSettings(**settings))
    data = examples(features.astype(np.float32), targets, corpora)
    model.fit(data.replace(groups=np.arange(len(data)) % 7, keeps_offset=np.ones(len(data), bool)))
    return model


@pytest.mark.parametrize("labelled_corpora", [1, 2])
def test_a_nuisance_corpus_teaches_what_to_ignore_and_not_its_class(labelled_corpora):
    """Two features tell the class, but the second also varies widely in plain speech."""
    random = np.random.default_rng(0)
    classes = np.arange(400) % 2
    acted = classes[:, None] - 0.5 + random.normal(0, 0.3, (400, 2))
    plain = random.normal(0, [0.1, 5], (200, 2))
    targets = np.r_[classes, np.zeros(200, int)]
    corpora = np.r_[np.arange(400) * labelled_corpora // 400, np.full(200, labelled_corpora)]
    alone = fitted_ridge(acted, classes, corpora[:400])
    here, elsewhere = (
        fitted_ridge(np.r_[acted, plain + offset], targets, corpora, nuisance=True)
        for offset in (0, 9)
    )
    assert alone.weights[1, 1] > 0.7 * alone.weights[1, 0] > 0
    assert abs(here.weights[1, 1]) < 0.05 * here.weights[1, 0]
    np.testing.assert_allclose(elsewhere.weights, here.weights, atol=1e-3)
    np.testing.assert_allclose(elsewhere.bias, 0, atol=0.03)
    # What held-out items show is of the model that ignores the second feature.
    assert here.chosen == elsewhere.chosen
    assert here.chosen["variety"]["any"][0] > 1.1 * alone.chosen["variety"]["any"][0]
    assert "nuisance" in here.remark and "nuisance" not in alone.remark


def test_nuisance_corpora_alone_are_refused():
    classes = np.arange(20) // 10
    with pytest.raises(InputError, match="needs a training corpus that has several classes"):
        fitted_ridge(problem(20, 3)[0], classes, classes, nuisance=True)


def test_stored_weights_are_as_readable_to_others_as_any_new_file(tmp_path):
    features, positive = problem(40, 3)
    fitted_ridge(features, positive * 1, np.zeros(40, int)).save(tmp_path)
    (tmp_path / "plain").touch()
    modes = [file.stat().st_mode for file in tmp_path.iterdir()]
    assert len(modes) == 2 and modes[0] == modes[1]
