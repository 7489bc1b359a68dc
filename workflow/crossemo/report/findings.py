"""The cross-corpus findings in sentences. A gain is claimed only where its verdict is `better`."""

from collections.abc import Iterator, Mapping
from math import comb
from statistics import fmean
from typing import Any

from crossemo.methods import SELECTORS
from crossemo.report.headline import Tables
from crossemo.report.reading import (
    Rows,
    Text,
    by,
    largest_share,
    measure_of,
    number,
    numbers,
    p_phrase,
    where,
)
from crossemo.report.vocabulary import RHO, listed, named, score_phrase, value
from crossemo.scoring.systems import EXTERNAL, FULL_SHARE, MEAN, POOLED, SINGLE, VOTE, WITHIN
from crossemo.wording import counted

SIGNIFICANT = 0.05
TRAINED = {
    SINGLE: "Trained on one corpus and tested on another",
    POOLED: "Trained on all other corpora pooled",
    VOTE: "By a vote of the other corpora's models",
    WITHIN: "On other speakers of the same corpus, which is not cross-corpus",
    EXTERNAL: "For the given predictions",
}
COMBINED = {
    POOLED: "pooling the other corpora",
    VOTE: "a vote of the other corpora's models",
    MEAN: "the average single corpus",
}


def experiment_findings(
    name: str, settings: Mapping[str, Any], tables: Tables
) -> dict[str, list[str]]:
    """Sentences by the question that they answer."""
    own = {table: where(rows, experiment=name) for table, rows in tables.items()}
    gains = own["comparisons"]
    headlines = where(own["experiments"], headline="yes")
    combined = where(gains, comparison="training", against_train=MEAN)
    answers = {
        "How well does it carry over?": list(_levels(headlines)),
        "Which corpus to train on?": [
            *_best_corpus(largest_share(own["training_corpora"]), gains),
            *_correlations(own["correlations"]),
        ],
        "Did combining corpora help?": list(map(_combined, combined)),
        "How good is the advice?": list(_advice(own.get("advice", ()))),
        "Did selecting training items help?": list(_selection(gains, settings["selector"])),
    }
    return {question: sentences for question, sentences in answers.items() if sentences}


def best_experiment(tables: Tables) -> Iterator[str]:
    headlines = where(tables.get("experiments", ()), headline="yes")
    scored = [row for row in headlines if row["score"] and row["training"] != WITHIN]
    for rows in (
        part for own in by(scored, "task").values() for part in by(own, "dimension").values()
    ):
        if len(rows) > 1:
            alike_in = {key: rows[0][key] for key in ("task", "dimension")}
            gains = where(tables["comparisons"], comparison="experiment", **alike_in)
            tested = [row for row in gains if row["gain"]]
            alike = (
                len(tested) == comb(len(rows), 2) and len(by([*rows, *tested], "test_corpora")) == 1
            )
            caveat = " The experiments differ in corpora or classes, so compare means with care."
            yield _leader(_highest(rows, "score"), rows, gains, "experiment") + caveat * (not alike)


def _levels(headlines: Rows) -> Iterator[str]:
    if levels := list(map(_level, headlines)):
        trained, measure = TRAINED[headlines[0]["training"]], measure_of(headlines[0]).title
        yield f"{trained}, mean {measure} is {'; and '.join(levels)}."
    for note in filter(None, by(headlines, "note")):
        yield f"Note: {note}."
    for row in where(headlines, dimension="emotion"):
        others = counted(int(row["outside_classes"]), "test item")
        yield f"The classes are {row['classes']}; {others} of other categories went unscored."


def _level(row: Text) -> str:
    if not row["score"]:
        return f"unknown for {row['dimension']}"
    chance = number(row["chance"])
    if number(row["score_low"]) > chance:
        judged = "above chance"
    elif number(row["score_high"]) < chance:
        judged = "below chance"
    else:
        judged = "not clearly above chance" if row["score_low"] else "against chance"
    unit = " %" * measure_of(row).percent
    return f"{score_phrase(row)} for {row['dimension']}, {judged} ({chance:.3g}{unit})"


def _best_corpus(training_corpora: Rows, gains: Rows) -> Iterator[str]:
    for dimension, rows in by(
        [row for row in training_corpora if row["score"]], "dimension"
    ).items():
        if len(rows) < 3:
            yield "Two corpora cannot be ranked: it takes a third to test both on."
            return
        compared = where(gains, comparison="training_corpus", dimension=dimension)
        best = _highest(rows, "score")
        # Rounding in the table must not name another leader than the comparisons do.
        best = where(rows, train=compared[0]["train"])[0] if compared else best
        yield _leader(best, rows, compared, "train")


def _leader(best: Text, rows: Rows, gains: Rows, column: str) -> str:
    name = f"{'training on' if column == 'train' else 'the experiment'} {named(best[column])}"
    others = [row[column] for row in rows if row is not best]
    return (
        f"For {best['dimension']}, {name} gives the highest mean {measure_of(best).title},"
        f" {score_phrase(best, 'score')}. {_standing(best[column], others, gains, column)}"
    )


def _standing(leader: str, others: list[str], gains: Rows, column: str) -> str:
    """What the paired tests say of a leader, whichever side of a comparison it is on."""
    opposite = {"better": "worse", "worse": "better"}
    verdicts = dict.fromkeys(others, "untested")
    for row in gains:
        if row[column] == leader:
            verdicts[row[f"against_{column}"]] = row["verdict"]
        elif row[f"against_{column}"] == leader:
            verdicts[row[column]] = opposite.get(row["verdict"], row["verdict"])
    phrases = {
        "better": "is clearly ahead of",
        "worse": "is clearly behind",
        "unclear": "cannot be told apart from",
        "untested": "could not be tested against",
    }
    if len(others) > 2 and len(alike := set(verdicts.values())) == 1:
        return f"On the same test corpora it {phrases[alike.pop()]} the other {len(others)}."
    parts = [
        f"{phrase} {listed(names)}"
        for verdict, phrase in phrases.items()
        if (names := [named(name) for name in others if verdicts[name] == verdict])
    ]
    return f"On the same test corpora it {'; it '.join(parts)}."


def _combined(row: Text) -> str:
    judged = {
        "better": "beats",
        "worse": "does worse than",
        "unclear": "is not clearly different from",
        "untested": "could not be tested against",
    }
    return (
        f"For {row['dimension']}, {COMBINED[row['train']]} {judged[row['verdict']]}"
        f" {COMBINED[MEAN]}: {score_phrase(row, 'gain')}{_but(row)}."
    )


def _advice(advice: Rows) -> Iterator[str]:
    for dimension, rows in by([row for row in advice if row["score"]], "dimension").items():
        means = {name: fmean(numbers(part, "score")) for name, part in by(rows, "choice").items()}
        yield (
            f"For {dimension}, the corpora and share advised without a target's labels average"
            f" {means['advised']:.1f} %, beside {means['everything']:.1f} % for a vote of all"
            f" corpora and {means['hindsight']:.1f} % for the best choice in hindsight. These"
            " differences are not tested."
        )


def _correlations(correlations: Rows) -> Iterator[str]:
    links: dict[str, list[str]] = {}
    for row in correlations:
        if row["spearman"]:
            link = "Prototypicality does not clearly predict how well a corpus trains models"
            if number(row["p_corrected"]) < SIGNIFICANT:
                quality = "better" if number(row["spearman"]) > 0 else "worse"
                link = f"More prototypical corpora train {quality} models"
            rho, p = value("spearman", row["spearman"], 2), p_phrase(row["p_corrected"])
            links.setdefault(link, []).append(f"{row['dimension']} ({RHO} = {rho}, corrected {p})")
    for link, dimensions in links.items():
        yield f"{link} for {listed(dimensions)}."


def _selection(gains: Rows, selector: str) -> Iterator[str]:
    for dimension, of_dimension in by(where(gains, comparison="share"), "dimension").items():
        by_corpus = where(gains, comparison="share_by_corpus", dimension=dimension)
        trainings = by(of_dimension, "train")
        # One kind of training answers for all; another is named only if it says something clear.
        first = next(train for train in (MEAN, POOLED, VOTE, *trainings) if train in trainings)
        for train, rows in trainings.items():
            if train == first or by(rows, "verdict").keys() & {"better", "worse"}:
                subject = dimension if train == MEAN else f"{dimension} ({train})"
                yield _shares(subject, rows, selector) + _corpora_helped(by_corpus) * (
                    train == MEAN
                )


def _shares(subject: str, rows: Rows, selector: str) -> str:
    verdicts = by(rows, "verdict")
    best = _highest(verdicts.get("better", rows), "gain")
    keeping = f"keeping {SELECTORS[selector].keeps} {best['percent']} %"
    gain = f"{score_phrase(best, 'gain')} against {FULL_SHARE} %"
    if list(verdicts) == ["worse"]:
        return f"No for {subject}: every share is clearly worse. At best, {keeping} gives {gain}."
    if "better" in verdicts:
        sentence = f"Yes for {subject}: {keeping} gains {gain}."
    else:
        answer = "Untested" if "untested" in verdicts else "No clear gain"
        sentence = f"{answer} for {subject}. At best, {keeping} gives {gain}{_but(best)}."
    if hurt := [row["percent"] for row in verdicts.get("worse", ())]:
        sentence += f" Keeping {listed(hurt)} % is clearly worse."
    return sentence


def _corpora_helped(by_corpus: Rows) -> str:
    helped = list(map(named, by(where(by_corpus, verdict="better"), "train")))
    return f" Some share clearly helps when training on {listed(helped)}." if helped else ""


def _but(row: Text) -> str:
    """Why a gain is not claimed although its interval, which is not corrected, excludes zero."""
    if row["verdict"] == "unclear" and number(row["gain_low"]) * number(row["gain_high"]) > 0:
        return f", which does not survive correction for {row['family_size']} comparisons"
    return ""


def _highest(rows: Rows, column: str) -> Text:
    return max(rows, key=lambda row: number(row[column]))
