"""Simulated studies whose true scores are known. Run this file to print the coverage."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr

from crossemo.statistics.accuracy import resample_ua, ua_estimate
from crossemo.statistics.intervals import spearman_gain, spearman_interval
from crossemo.statistics.jackknife import against_zero, difference
from crossemo.statistics.means import mean_gain, mean_ua


@dataclass(frozen=True)
class Corpus:
    """A clip is recognised with chance ndtr(skill + the speaker's effect on its class)."""

    speakers: int
    one_class: bool = False
    unequal: bool = False
    skill: float = 0.7
    spread: float = 0.5

    @property
    def true_ua(self):
        return 100 * ndtr(self.skill / np.hypot(1, self.spread))

    def draw(self, random):
        """Clips per speaker and class, and the hits of two equally good recognisers."""
        items = np.full((self.speakers, 2), 30)
        if self.unequal:
            items = np.ceil(items * random.lognormal(0, 0.7, (self.speakers, 1))).astype(int)
        if self.one_class:
            items = items * np.eye(2, dtype=int)[np.arange(self.speakers) % 2]
        shared, first, second = random.normal(0, self.spread, (3, *items.shape))
        chances = [ndtr(self.skill + 0.8 * shared + 0.6 * own) for own in (first, second)]
        return items, *(random.binomial(items, chance) for chance in chances)


def ua_trial(corpus, random):
    items, first, second = corpus.draw(random)
    estimate = ua_estimate(first, items)
    gain = against_zero(difference(resample_ua(first, items), resample_ua(second, items)))
    return estimate.low <= corpus.true_ua <= estimate.high, gain.p < 0.05


def mean_trial(corpora, random):
    scores, gains = {}, {}
    for number, corpus in enumerate(corpora):
        items, first, second = corpus.draw(random)
        scores[str(number)] = resample_ua(first, items)
        gains[str(number)] = difference(scores[str(number)], resample_ua(second, items))
    estimate, truth = mean_ua(scores), np.mean([corpus.true_ua for corpus in corpora])
    return estimate.low <= truth <= estimate.high, mean_gain(gains).p < 0.05


def spearman_trial(speakers, speaker_share, random, pearson=0.6):
    """`speaker_share` of the variance of labels and of errors lies between speakers."""
    groups = np.repeat(np.arange(speakers), 20)
    between = random.normal(0, speaker_share**0.5, (3, speakers))[:, groups]
    truth, *errors = between + random.normal(0, (1 - speaker_share) ** 0.5, between.shape)
    first, second = (pearson * truth + (1 - pearson**2) ** 0.5 * error for error in errors)
    estimate = spearman_interval(truth, first, groups)
    covered = estimate.low <= 6 / np.pi * np.arcsin(pearson / 2) <= estimate.high
    return covered, spearman_gain(truth, first, second, groups).p < 0.05


def bootstrap_trial(corpus, random):
    """The percentile bootstrap over speakers, for comparison."""
    items, first, second = corpus.draw(random)
    draws = random.integers(corpus.speakers, size=(1000, corpus.speakers))
    a, b = (100 * (h[draws].sum(1) / items[draws].sum(1)).mean(1) for h in (first, second))
    (low, high), (least, most) = np.percentile([a, a - b], [2.5, 97.5], axis=1).T
    return low <= corpus.true_ua <= high, not least <= 0 <= most


def rates(trial, repeats):
    """Per cent of intervals that cover the truth, and of tests that reject a true null."""
    random = np.random.default_rng(0)
    return 100 * np.mean([trial(random) for _ in range(repeats)], axis=0)


SEVEN = [Corpus(speakers) for speakers in (6, 9, 10, 10, 18, 24, 30)]
SCENARIOS = {
    "UA, 5 speakers": partial(ua_trial, Corpus(5)),
    "UA, 10 speakers": partial(ua_trial, Corpus(10)),
    "UA, 30 speakers": partial(ua_trial, Corpus(30)),
    "UA, 5 speakers with one class each": partial(ua_trial, Corpus(5, one_class=True)),
    "UA, 10 speakers with one class each": partial(ua_trial, Corpus(10, one_class=True)),
    "UA, 6 speakers of unequal size": partial(ua_trial, Corpus(6, unequal=True)),
    "UA near 95 %, 6 speakers": partial(ua_trial, Corpus(6, skill=1.85)),
    "UA, 6 speakers who differ widely": partial(ua_trial, Corpus(6, spread=1.2)),
    "UA, 6 speakers who do not differ": partial(ua_trial, Corpus(6, spread=0)),
    "Mean of 7 corpora": partial(mean_trial, SEVEN),
    "Mean of 8 corpora, one of 2 speakers": partial(mean_trial, [*SEVEN, Corpus(2)]),
    "The same, and those 2 differ twice as much": partial(
        mean_trial, [*SEVEN, Corpus(2, spread=1)]
    ),
    "The same, and they differ four times as much": partial(
        mean_trial, [*SEVEN, Corpus(2, spread=2)]
    ),
    "Mean of 2 corpora, of 10 and 2 speakers": partial(mean_trial, [Corpus(10), Corpus(2)]),
    "The same, and the 2 differ twice as much": partial(
        mean_trial, [Corpus(10), Corpus(2, spread=1)]
    ),
    "Spearman, 5 speakers": partial(spearman_trial, 5, 0.3),
    "Spearman, 10 speakers": partial(spearman_trial, 10, 0.3),
    "Spearman, 8 speakers who explain 90 % of the labels": partial(spearman_trial, 8, 0.9),
}
BOOTSTRAP = {
    f"Percentile bootstrap of UA, {speakers} speakers": partial(bootstrap_trial, Corpus(speakers))
    for speakers in (5, 10)
}

if __name__ == "__main__":
    for name, trial in (SCENARIOS | BOOTSTRAP).items():
        print("| {} | {:.1f} | {:.1f} |".format(name, *rates(trial, 4000)))
