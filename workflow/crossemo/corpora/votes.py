"""Turns listeners' votes into a majority label and their agreement."""

import json
from collections import Counter, defaultdict

from crossemo.corpora.cells import number
from crossemo.corpora.emotions import category
from crossemo.corpora.fields import column_named
from crossemo.corpora.locating import EMBEDDED, FOLDER
from crossemo.corpora.table import Table
from crossemo.errors import InputError

# The column that holds each row's votes, as JSON. Ratings are derived from it.
VOTES = "emotion#votes"
UTTERANCE = ("item", "file", FOLDER, EMBEDDED, "start", "end", "duration", "channel")


def with_counted_votes(table: Table, columns: dict[str, str], intended: bool) -> Table:
    """From a column of counts for each category. With `intended`, the table's label stays."""
    counts = [table.parsed(column_named(table, name, "votes"), _count) for name in columns.values()]
    tallies: list[Counter[str]] = [Counter() for _ in table.places]
    for name, own in zip(map(category, columns), counts, strict=True):
        for tally, count in zip(tallies, own, strict=True):
            if count:
                tally[name] += count  # type: ignore[assignment]
    table = table.with_columns({VOTES: [json.dumps(tally) if tally else "" for tally in tallies]})
    if not intended:
        return _with_majority(table, tallies)
    if "emotion" not in table.fields:
        raise InputError(f"{table.source}: `emotion_from: intended` needs an `emotion` column")
    labels = table.parsed("emotion", category)
    shares = [_share(tally, label) for tally, label in zip(tallies, labels, strict=True)]
    return table.with_columns({"agreement": shares})


def with_raters_votes(table: Table) -> Table:
    """Where several raters have a row about one utterance, each row's category is a vote."""
    if not {"rater", "emotion"} <= table.fields.keys():
        return table
    keys = list(zip(*(table.cells(column) for column in UTTERANCE), strict=True))
    if len(set(keys)) == len(keys):
        return table
    labels = table.parsed("emotion", category)
    tallies: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for key, label in zip(keys, labels, strict=True):
        if label:
            tallies[key][label] += 1
    votes = {label: json.dumps({label: 1}) if label else "" for label in set(labels)}
    voted = _with_majority(table, [tallies[key] for key in keys], keep_label=False)
    return voted.with_columns({VOTES: [votes[label] for label in labels]})


def _count(cell: str) -> float:
    count = number(cell) or 0.0
    if count < 0:
        raise ValueError("is not a count of votes")
    return count


def _with_majority(table: Table, tallies: list[Counter[str]], keep_label: bool = True) -> Table:
    """Where the leading categories tie, the row has no emotion."""
    labels, shares = [], []
    for tally in tallies:
        (first, most), (_, second), *_ = [*tally.most_common(2), ("", 0), ("", 0)]
        labels.append(first if most > second else "")
        shares.append(_share(tally, first))
    if keep_label and "emotion" in table.fields:
        table = table.with_columns({"intended": table.parsed("emotion", category)})
    return table.with_columns({"emotion": labels, "agreement": shares})


def _share(tally: Counter[str], label: str) -> str:
    return f"{tally[label] / tally.total():.6g}" if tally else ""
