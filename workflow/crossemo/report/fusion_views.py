"""The views of the fusion study's tables."""

from crossemo.fusion.perspectives import PERSPECTIVES
from crossemo.fusion.systems import SYSTEMS
from crossemo.report.view import INTERVALS, View

FUSION_VIEWS = {
    "fusion_corpora": View(
        "fusion_corpora",
        "The rated corpora",
        "After Table 1 of Chang and Lee. Ratings are on a scale of 1 to 5.",
        keys="corpus protocol",
        values="language speakers groups folds items minutes arousal_mean arousal_sd"
        " valence_mean valence_sd",
        decimals=2,
    ),
    "fusion_systems": View(
        "fusion_systems",
        "Spearman's \N{GREEK SMALL LETTER RHO} of every system",
        "After Table 2 of Chang and Lee. B1 uses the corpus's own mixture, B2 the joint one, and MP"
        " selects features. DC, DX and DO add perspectives from the other corpora. Kernel mean and"
        " MP+shuffled are controls; training mean is the score of a model that ignores the audio.",
        keys="corpus dimension protocol",
        values=" ".join([*SYSTEMS, "training_mean", "relative_gain"]),
        decimals=3,
        turned=True,
    ),
    "fusion_kept": View(
        "fusion_systems",
        "Per cent of the features that each perspective kept",
        "The median over folds, with the range where they differ.",
        keys="corpus dimension protocol",
        values=" ".join(f"percent_{perspective}" for perspective in PERSPECTIVES),
    ),
    "fusion": View(
        "fusion",
        "Each system, and its gain over MP",
        f"{INTERVALS} Gains are paired, and p is corrected by Holm's method.",
        keys="system role protocol",
        values="spearman gain p p_holm",
        split="experiment corpus dimension",
        decimals=3,
    ),
    "fusion_agreement": View(
        "fusion_agreement",
        "Agreement of the main labels with the derived ones",
        f"After Table 3 of Chang and Lee, top. {INTERVALS}",
        keys="corpus perspective helper protocol",
        values="spearman",
        across="dimension",
        decimals=3,
    ),
    "fusion_descriptors": View(
        "fusion_descriptors",
        "The descriptors with the most selected dimensions",
        "After Table 3 of Chang and Lee, bottom.",
        keys="rank protocol",
        values="descriptor",
        across="perspective helper",
        split="experiment corpus dimension",
    ),
    "fusion_percents": View(
        "fusion_percents",
        "Per cent of the features kept in each fold",
        "",
        keys="fold protocol",
        values="percent",
        across="perspective helper",
        split="experiment corpus dimension",
    ),
    "fusion_mixtures": View(
        "fusion_mixtures",
        "The Gaussian mixtures",
        "",
        keys="mixture corpus fold protocol",
        values="frames iterations converged",
    ),
}
