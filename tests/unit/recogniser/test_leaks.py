"""The two methods that hold the test labels in the same process: the diagonal, and advice."""

from dataclasses import replace
from itertools import permutations, product
from typing import get_args

import numpy as np
import pytest

from crossemo.cross_corpus.advice import Choice, Transfers
from crossemo.cross_corpus.decisions import Decisions
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.cross_corpus.within import cross_validate, folds_of
from planted import QUADRANTS, planted_source, spec_of

KEYS = ("normalisation", "selector", "learner", "adaptation")
METHODS = list(
    product(*(get_args(CrossCorpusSettings.model_fields[key].annotation) for key in KEYS))
)


@pytest.mark.parametrize("method", METHODS, ids="-".join)
def test_scrambling_a_folds_labels_changes_none_of_its_predictions(tmp_path, method):
    source = planted_source(tmp_path, "a", speakers=4, clips=16)
    settings = dict(zip(KEYS, method, strict=True))
    dimensions = ["valence", "emotion"]
    spec = spec_of(**settings, percents=[50], folds=2, quadrants=True, dimensions=dimensions)
    test = next(folds_of(source.labels, [], 2))[1]
    order = np.arange(len(test))
    order[test] = np.random.default_rng(0).permutation(order[test])
    scrambled = {
        key: source.labels[key][order] for key in ("emotion", "arousal_class", "valence_class")
    }
    before, after = (
        cross_validate(one, [], spec, sorted(QUADRANTS))
        for one in (source, replace(source, labels=source.labels | scrambled))
    )
    for key, decided in before.items():
        np.testing.assert_array_equal(decided.places[test], after[key].places[test])
        np.testing.assert_array_equal(decided.margins[test], after[key].margins[test])
        assert (decided.margins[~test] != after[key].margins[~test]).any()


def test_no_speaker_or_audio_is_on_both_sides_of_a_fold():
    labels = {
        "item": np.array(list("uvwxyz"), object),
        "speaker": np.array(list("122345"), object),
        "group": np.array(list("aabbcc"), object),
    }
    folds = {
        "".join(labels["item"][test]): "".join(labels["item"][train])
        for train, test in folds_of(labels, [("u", "z"), ("z", "u")], 5)
    }
    assert folds == {"uv": "xy", "wx": "uyz", "yz": "vwx"}


def transfers(skills, seed=0):
    """Each corpus's model is right as often as its skill says, and 5 points more at half share."""
    random = np.random.default_rng(seed)
    truths = {name: np.arange(2000) % 2 for name in skills}
    decisions = {
        (train, test, percent): Decisions(
            truths[test] ^ (random.random(2000) > skills[train] + 0.05 * (percent == 50)),
            random.random(2000),
        )
        for train, test in permutations(skills, 2)
        for percent in (50, 100)
    }
    return Transfers(decisions, truths, 2, [50, 100])


def test_advice_drops_harmful_corpora_and_finds_the_better_share():
    known = transfers({"a": 0.9, "b": 0.45, "c": 0.45, "d": 0.45, "t": 0.5})
    assert known.advise("t") == known.hindsight("t") == Choice(("a",), 50)
    alike = transfers(dict.fromkeys("abcdet", 0.7))
    assert set(alike.advise("t").corpora) == set("abcde")
    assert transfers({"a": 0.9, "t": 0.9}).advise("t") == Choice(("a",), 100)


@pytest.mark.parametrize("seed", range(5))
def test_advice_ignores_the_targets_labels_and_its_model(seed):
    known = transfers(dict(zip("abcdt", np.linspace(0.5, 0.56, 5), strict=True)), seed)
    wrecked = {
        key: Decisions(1 - one.places, one.margins) if key[0] == "t" else one
        for key, one in known.decisions.items()
    }
    blind = replace(known, decisions=wrecked, truths=known.truths | {"t": 1 - known.truths["t"]})
    assert blind.advise("t") == known.advise("t")
    assert blind.hindsight("t") != known.hindsight("t")
