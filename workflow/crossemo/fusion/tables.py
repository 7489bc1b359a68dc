"""The columns of the fusion study's tables, by file name."""

from crossemo.fusion.perspectives import PERSPECTIVES
from crossemo.fusion.systems import SYSTEMS

SCORE = ["spearman", "spearman_low", "spearman_high"]
GAIN = ["gain", "gain_low", "gain_high", "relative_gain", "p", "p_holm", "comparisons"]
RATINGS = ["arousal_mean", "arousal_sd", "valence_mean", "valence_sd"]
TARGET = ["corpus", "dimension"]
SOURCE = [*TARGET, "perspective", "helper"]
CONTEXT = ["training_mean_spearman", "items", "groups", "note"]
PERCENTS = [f"percent_{perspective}" for perspective in PERSPECTIVES]

COLUMNS = {
    name: ["experiment", "protocol", *columns, "data"]
    for name, columns in {
        "fusion": [*TARGET, "system", *SCORE, "role", *GAIN, *CONTEXT],
        # The paper's Table 1.
        "fusion_corpora": [
            *["corpus", "language", "speakers", "groups", "folds", "items", "minutes"],
            *RATINGS,
        ],
        # Table 2.
        "fusion_systems": [*TARGET, *SYSTEMS, "training_mean", "relative_gain", *PERCENTS],
        # The two halves of Table 3.
        "fusion_agreement": [*SOURCE, *SCORE, "note"],
        "fusion_descriptors": [*SOURCE, "rank", "descriptor", "selected", "mean_f"],
        "fusion_percents": [*SOURCE, "fold", "percent"],
        "fusion_mixtures": ["mixture", "corpus", "fold", "frames", "iterations", "converged"],
    }.items()
}
