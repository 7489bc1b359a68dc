"""Plans the fusion study, and refuses what would give no number or a leaky one."""

import logging
from collections.abc import Mapping
from itertools import combinations

from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sources import GENERATED, defaults_of
from crossemo.errors import InputError, unknown
from crossemo.fusion import checks
from crossemo.fusion.folds import assign_folds
from crossemo.fusion.perspectives import PERSPECTIVES
from crossemo.planning.corpora import Listing
from crossemo.planning.mixtures import fold_count, mixtures_by_name, overlap_name
from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import provenance

logger = logging.getLogger(__name__)

# A kernel grows with the square of a corpus's items, and the SVR's time at least as fast.
MOST_ITEMS = 5_000
# Each fold fits two mixtures, and stores a Fisher vector for every item of every corpus.
MOST_FOLDS = 100
MOST_ITEMS_IN_ALL = 20_000

Listings = Mapping[str, Listing]


def fusion_specs(plan: Plan, listings: Listings) -> Specs:
    specs: Specs = {
        "fusion/folds": provenance("assign_folds"),
        "fusion/plot": provenance("plot_fusion"),
        "fusion/tables": {"experiments": list(plan.fusion), **provenance("tabulate_fusion")},
    }
    for name in plan.fusion:
        try:
            _check_limits(plan, name)
            _check_overlap(plan, name, listings)
            for corpus in plan.corpora_of(name):
                _check_corpus(plan, name, corpus, listings[corpus])
            specs |= _experiment_specs(plan, name, listings)
        except InputError as error:
            raise InputError(f"experiment {name!r}: {error}") from None
    for name, mixtures in mixtures_by_name(plan, *plan.fusion).items():
        specs[f"fusion/mixture/{name}"] = (
            {"kind": mixtures.kind, "corpora": mixtures.corpora, "held_out": mixtures.held_out}
            | mixtures.settings
            | provenance("fit_mixture")
        )
    return specs


def percent_grids(plan: Plan, name: str) -> dict[str, dict[str, dict[str, list[int]]]]:
    """By corpus, dimension and perspective, the percentages to choose from."""
    fusion, corpora = plan.fusion[name], plan.corpora_of(name)
    if strangers := sorted(fusion.fixed_percents.keys() - corpora):
        raise InputError(f"`fixed_percents` has an {unknown('corpus', strangers[0], corpora)}")
    grids: dict[str, dict[str, dict[str, list[int]]]] = {corpus: {} for corpus in corpora}
    for corpus in corpora:
        for dimension in fusion.dimensions:
            fixed = fusion.fixed_percents.get(corpus, {}).get(dimension, {})
            grids[corpus][dimension] = {
                one: [fixed[one]] if one in fixed else fusion.percents for one in PERSPECTIVES
            }
    return grids


def _searches(plan: Plan, name: str) -> bool:
    grids = percent_grids(plan, name).values()
    return any(len(grid) > 1 for own in grids for one in own.values() for grid in one.values())


def _experiment_specs(plan: Plan, name: str, listings: Listings) -> Specs:
    fusion, corpora = plan.fusion[name], plan.corpora_of(name)
    shared = fusion.model_dump(include={"protocol", "dimensions"})
    searched = _searches(plan, name)
    return {
        f"fusion/overlap/{overlap_name(corpora)}": {"kin": _kin(corpora, listings)}
        | provenance("check_overlap"),
        f"fusion/withhold/{name}": fusion.model_dump(include={"dimensions", "neighbours"})
        | {"inner_search": searched and fusion.protocol == "nested"}
        | provenance("withhold_ratings"),
        f"fusion/select/{name}": shared
        | fusion.model_dump(include={"inner_folds", "neighbours", "svr"})
        | {"percents": percent_grids(plan, name), "seed": plan.config.seed}
        | {"mixtures": sorted(mixtures_by_name(plan, name))}
        | provenance("select_features"),
        f"fusion/fuse/{name}": shared
        | fusion.model_dump(include={"svr"})
        | {"folds": {corpus: fold_count(plan, name, corpus) for corpus in corpora}}
        | {"mixtures": sorted(mixtures_by_name(plan, name))}
        | provenance("fuse_kernels"),
        f"fusion/score/{name}": shared
        | {"searched": searched, "synthetic": plan.synthetic(name)}
        | {"languages": {corpus: listings[corpus].description.language for corpus in corpora}}
        | provenance("score_fusion"),
    }


def _kin(corpora: list[str], listings: Listings) -> list[tuple[str, str]]:
    return [
        (one, other)
        for one, other in combinations(corpora, 2)
        if listings[one].description.origin == listings[other].description.origin
    ]


def _check_limits(plan: Plan, name: str) -> None:
    advice = "narrow with `where`, or join utterances into sessions with an `item` column"
    items = {corpus: plan.corpora[corpus].items for corpus in plan.corpora_of(name)}
    for corpus, count in items.items():
        if count > MOST_ITEMS:
            raise InputError(
                f"corpus {corpus!r} has {count:,} items, and the fusion study takes at most "
                f"{MOST_ITEMS:,} a corpus; {advice}"
            )
        if (folds := fold_count(plan, name, corpus)) > MOST_FOLDS:
            raise InputError(
                f"corpus {corpus!r} would have {folds} folds, and the fusion study takes at most "
                f"{MOST_FOLDS}; ask for fewer, as with `folds: 10`"
            )
    if (total := sum(items.values())) > MOST_ITEMS_IN_ALL:
        raise InputError(
            f"its corpora have {total:,} items, and the fusion study takes at most "
            f"{MOST_ITEMS_IN_ALL:,} in all; {advice}"
        )


def _check_overlap(plan: Plan, name: str, listings: Listings) -> None:
    corpora, settings = plan.corpora_of(name), plan.config.corpora
    for one, other in (kin := _kin(corpora, listings)):
        if settings[one].audio_part() == settings[other].audio_part():
            raise InputError(
                f"corpora {one!r} and {other!r} share all their speakers' recordings; give each "
                "its own speakers with `where`"
            )
    labels = {one: table for one in corpora if (table := listings[one].labels)}
    checks.check_speakers(kin, {one: table["speaker"] for one, table in labels.items()})
    checks.check_spans(
        {one: listings[one].clips or {} for one in labels},
        {one: dict(zip(t["item"], t["group"], strict=True)) for one, t in labels.items()},
    )


def _check_corpus(plan: Plan, name: str, corpus: str, listing: Listing) -> None:
    fusion = plan.fusion[name]
    for dimension in fusion.dimensions:
        if not _may_rate(plan.config.corpora[corpus], listing, dimension):
            raise checks.unrated_error(corpus, dimension)
    if not (labels := listing.labels):
        return
    folds = assign_folds(labels["group"], fold_count(plan, name, corpus))
    inner_search = fusion.protocol == "nested" and _searches(plan, name)
    checks.check_folds(corpus, labels["group"], folds, inner_search)
    checks.check_neighbours(corpus, len(folds), fusion.neighbours)
    for dimension in fusion.dimensions:
        checks.check_ratings(corpus, labels, dimension, folds)


def _may_rate(settings: CorpusSettings, listing: Listing, dimension: str) -> bool:
    """False where a corpus is sure to have no such ratings, even before it is fetched."""
    if listing.labels:
        return any(rating is not None for rating in listing.labels[dimension])
    if generated := GENERATED.get(settings.recipe or ""):
        return generated.rated
    recipe = defaults_of(settings)
    named = dimension in recipe.columns | settings.columns
    return named or bool(recipe.annotations) or dimension in (recipe.pattern or "")


def rated_dimensions(
    name: str, corpora: list[str], settings: Mapping[str, CorpusSettings], listings: Listings
) -> list[str]:
    """The default: the dimensions that every corpus rates. With none, the checks will say why."""
    both = ["arousal", "valence"]
    kept = [d for d in both if all(_may_rate(settings[c], listings[c], d) for c in corpora)]
    if len(kept) == 1:
        logger.warning(
            "crossemo: experiment %r runs on %s only, as all its corpora rate that", name, kept[0]
        )
    return kept or both
