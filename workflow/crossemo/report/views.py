"""The views of the corpus and cross-corpus tables, and the registry of all views."""

from dataclasses import replace

from crossemo.report.fusion_views import FUSION_VIEWS
from crossemo.report.view import INTERVALS, View

CORRECTED = (
    "Gains are points of mean UA, with paired 95 % intervals. A verdict needs a corrected p"
    " (Holm's method) under 0.05."
)
CLASS_COUNTS = "arousal_low arousal_high valence_negative valence_positive"
GAINS = View("comparisons", "", CORRECTED, "dimension train percent", "gain p p_corrected verdict")


def _gains(kind: str, title: str, keys: str = GAINS.keys, split: str = GAINS.split) -> View:
    return replace(GAINS, title=title, keys=keys, split=split, only={"comparison": kind})


CROSS_CORPUS_VIEWS = {
    "pairs": View(
        "pairs",
        "UA (%) by training corpus (rows) and test corpus (columns)",
        INTERVALS,
        keys="train",
        values="ua",
        across="test",
        split="experiment dimension percent",
    ),
    "training_corpora": View(
        "training_corpora",
        "UA (%) when training on one corpus and testing on the others",
        f"After Table 2 of Schuller et al. {INTERVALS}",
        keys="train test_audio_used",
        values="min max ua",
        across="dimension",
        split="experiment percent",
    ),
    "published_training_corpora": View(
        "published_training_corpora",
        "UA (%) beside the published Table 2",
        "Published figures are those of Schuller et al. (2011).",
        keys="dimension train",
        values="min max ua published_min published_max published_ua",
    ),
    "test_corpora": View(
        "test_corpora",
        "Mean UA (%) on each corpus, of models trained elsewhere",
        INTERVALS,
        keys="test training percent",
        values="ua",
        across="dimension",
    ),
    "experiments": View(
        "experiments",
        "Mean UA (%) of every experiment",
        f"Each test corpus weighs the same. {INTERVALS}",
        keys="experiment features training percent test_corpora test_audio_used",
        values="ua",
        across="dimension",
        split="",
    ),
    "experiment_gains": _gains(
        "experiment",
        "Experiment against experiment",
        "dimension experiment against_experiment test_corpora",
        "",
    ),
    "experiment_share_gains": _gains(
        "experiment_by_share",
        "Experiment against experiment, at the other shares and kinds of training",
        "dimension experiment against_experiment train percent test_corpora",
        "",
    ),
    "training_gains": _gains("training", "Kinds of training", "dimension train against_train"),
    "corpus_gains": _gains(
        "training_corpus",
        "The leading training corpus against each other, on the remaining corpora",
        "dimension train against_train",
    ),
    "share_gains": _gains("share", "A share of the training items against all of them"),
    "corpus_share_gains": _gains(
        "share_by_corpus", "A share against all items, for each training corpus"
    ),
    "prototypicality": View(
        "prototypicality",
        "Class counts and distances between the class centres",
        "Noise is the distance expected if the classes did not differ.",
        keys="corpus",
        values="negative positive distance noise_distance",
        across="dimension",
    ),
    "correlations": View(
        "correlations",
        "Correlation of a corpus's prototypicality with its mean UA",
        "The corrected p allows for testing each dimension.",
        keys="dimension corpora",
        values="spearman p p_corrected",
        decimals=2,
    ),
    "advice": View(
        "advice",
        "UA (%) of the training data advised for each target",
        "The advice is made without the target's labels. Everything is the vote of all other"
        f" corpora. Hindsight is picked on the target's labels, so it is a ceiling. {INTERVALS}",
        keys="test test_audio_used",
        values="ua",
        across="choice",
        split="experiment dimension",
    ),
    "advised": View(
        "advice",
        "The training corpora and shares that were chosen",
        "",
        keys="test choice",
        values="percent train",
        split="experiment dimension",
    ),
    "by_sex": View(
        "by_sex",
        "UA (%) by the sex of the test speakers",
        f"The mean is over the corpora in which both sexes have every class. {INTERVALS}",
        keys="test training percent",
        values="ua",
        across="dimension sex",
    ),
    "confusions": View(
        "confusions",
        "Confusions of emotion categories",
        "Per cent of the items of a true category (rows) recognised as each category (columns).",
        keys="test truth",
        values="share",
        across="predicted",
        split="experiment training",
    ),
    "prototypical_items": View(
        "prototypical_items",
        "The most and least prototypical items",
        "Ranked within their class by distance from the centre of the opposite class. A faulty"
        " recording is far from everything, so listen to both ends.",
        keys="dimension label end rank",
        values="item speaker distance",
        split="experiment corpus",
    ),
}

CORPUS_VIEWS = {
    "corpora": View(
        "corpora",
        "The corpora",
        "After Table 1 of Schuller et al. Items, classes and minutes count usable items only.",
        keys="corpus",
        values=f"language speech items left_out {CLASS_COUNTS} minutes speakers female male khz",
        split="",
    ),
    "published_corpora": View(
        "published_corpora",
        "The corpora beside the published Table 1",
        "Published figures are those of Schuller et al. (2011).",
        keys="corpus source",
        values=f"items {CLASS_COUNTS} minutes female male khz",
        split="",
        decimals=0,
    ),
    "left_out": View(
        "left_out",
        "Items left out",
        "Omitted clips are not taken into their corpus. Unusable items are in no model or score."
        " One whose audio is in another corpus too is not scored for the models of that corpus.",
        keys="corpus",
        values="omitted omitted_reasons items usable left_out reasons in_other_corpora",
        split="",
    ),
    "audit": View("audit", "Findings of the audit", "", "corpus", "item detail", split="finding"),
}

VIEWS = CORPUS_VIEWS | CROSS_CORPUS_VIEWS | FUSION_VIEWS
