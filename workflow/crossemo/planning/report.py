"""Plans the tables, figures and report."""

import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from crossemo.corpora.sources import Description
from crossemo.dimensions import EMOTION
from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import LIBRARY, provenance
from crossemo.scoring.systems import SINGLE, WITHIN, training_of

PREDICTIONS = "results/predictions/{experiment}/{train}/{test}.parquet"
RANKING = "results/work/prototypicality/{experiment}/{corpus}.parquet"
SCORE_TABLES = (
    *("pairs", "training_corpora", "test_corpora", "experiments", "comparisons", "by_sex"),
    *("confusions", "prototypicality", "correlations", "prototypical_items"),
    "published_training_corpora",
)
# Each figure of a cross-corpus experiment, and the tables that it is drawn from.
FIGURE_TABLES = {
    "pairs": ["pairs"],
    "prototypicality": ["prototypicality", "correlations"],
    "shares": ["training_corpora", "experiments"],
    "confusions": ["confusions"],
}


def scored_files(plan: Plan) -> dict[str, list[str]]:
    """Thirty corpora have more of these than a command line holds, so the spec lists them."""
    return {
        "predictions": [
            PREDICTIONS.format(experiment=name, train=train, test=test)
            for name in plan.cross_corpus
            for train, test in plan.cross_corpus[name].pairs
        ],
        "rankings": [
            RANKING.format(experiment=name, corpus=corpus)
            for name in plan.cross_corpus
            for corpus in _ranked(plan, name)
        ],
    }


def figure_names(plan: Plan) -> list[str]:
    """The cross-corpus figures that have something to show, as named below results/figures."""
    names = []
    for name, experiment in plan.cross_corpus.items():
        drawn = {
            "pairs": True,
            "prototypicality": bool(_ranked(plan, name)),
            "shares": len(experiment.percents) > 1 and experiment.training != [WITHIN],
            "confusions": EMOTION in experiment.dimensions,
        }
        names += [f"{name}/{figure}" for figure in FIGURE_TABLES if drawn[figure]]
    return names + ["experiments"] * (len(plan.cross_corpus) > 1)


def report_specs(plan: Plan, corpora: Mapping[str, Description], earlier: Specs) -> Specs:
    """`earlier` holds the specs of all other stages, which name the libraries that they used."""
    published = list((LIBRARY / "scoring" / "published").glob("*.csv"))
    specs: Specs = {
        "tables/corpora": {
            "corpora": _facts(corpora, "language", "style", "synthetic"),
            # Removing any experiment must start a run, which clears its tables away.
            "experiments": sorted(plan.config.experiments),
            **provenance("describe_corpora", files=published),
        },
        "tables/scores": _scores_spec(plan) | provenance("score_pairs", files=published),
        "figures": provenance("plot_figure", "plot_experiments"),
        "latex": provenance("write_latex"),
    }
    config = plan.config.model_dump(mode="json", exclude_none=True)
    specs["report"] = {
        "config": config | {"corpora": {name: config["corpora"][name] for name in corpora}},
        "corpora": _facts(corpora, "title", "citation", "licence", "synthetic"),
        "features": {name: plan.features_of(name) for name in plan.config.experiments},
        "feature_sets": {
            name: {"citation": one.citation, "licence": one.licence, "settings": one.resolved()}
            for name, one in plan.feature_sets.items()
        },
        "versions": _versions(earlier | specs),
        **provenance("write_report", files=(LIBRARY / "report" / "templates").iterdir()),
    }
    return specs


def _scores_spec(plan: Plan) -> dict[str, Any]:
    experiments = {
        name: {
            "corpora": plan.corpora_of(name),
            "dimensions": experiment.dimensions,
            "features": plan.features_of(name),
            "test_audio_used": experiment.uses_test_audio,
        }
        for name, experiment in plan.cross_corpus.items()
    }
    synthetic = [name for name, corpus in plan.corpora.items() if corpus.synthetic]
    return scored_files(plan) | {
        "experiments": experiments,
        "synthetic": synthetic,
        "seed": plan.config.seed,
    }


def _ranked(plan: Plan, experiment: str) -> list[str]:
    """The corpora whose prototypicality is measured: those that train alone, on two classes."""
    if plan.cross_corpus[experiment].dimensions == [EMOTION]:
        return []
    pairs = plan.cross_corpus[experiment].pairs
    return sorted({train for train, test in pairs if training_of(train, test) == SINGLE})


def _facts(corpora: Mapping[str, Description], *names: str) -> dict[str, dict[str, Any]]:
    return {corpus: {name: getattr(one, name) for name in names} for corpus, one in corpora.items()}


def _versions(specs: Specs) -> dict[str, str]:
    used = {
        name: version
        for spec in specs.values()
        for name, version in spec.get("libraries", {}).items()
    }
    used |= {name: metadata.version(name) for name in ("snakemake", "pyarrow")}
    own = next(iter(metadata.distributions(name="crossemo")), None)
    used |= {
        "python": platform.python_version(),
        "crossemo": own.version if own else "(not installed)",
    }
    return {name: version for name, version in used.items() if version}
