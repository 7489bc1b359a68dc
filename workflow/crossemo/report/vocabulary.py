"""The reader's words for the tables' column names and codes."""

import re
from collections.abc import Sequence

from crossemo.report.reading import Text, measure_of, number, p_text
from crossemo.scoring.systems import MEAN, TRAINING_NAMES
from crossemo.tasks import TASKS

MINUS, RHO = "\N{MINUS SIGN}", "\N{GREEK SMALL LETTER RHO}"
MOST_NAMED = 5

HEADINGS = {
    "against_experiment": "Against",
    "against_train": "Against",
    "arousal_high": "Arousal +",
    "arousal_low": f"Arousal {MINUS}",
    "arousal_sd": "Arousal SD",
    "end": "Prototypical",
    "khz": "kHz",
    "label": "Class",
    "negative": f"Items {MINUS}",
    "noise_distance": "Noise",
    "omitted_reasons": "Why omitted",
    "p": "p",
    "p_corrected": "Corrected p",
    "p_holm": "Corrected p",
    "percent": "Share (%)",
    "positive": "Items +",
    "published_ua": "Published mean",
    "relative_gain": "Relative gain (%)",
    "spearman": f"Spearman's {RHO}",
    "test": "Tested on",
    "train": "Trained on",
    "truth": "True category",
    "score": "Mean",
    "score_sd": "SD over seeds",
    "valence_negative": f"Valence {MINUS}",
    "valence_positive": "Valence +",
    "valence_sd": "Valence SD",
}
HEADINGS |= {one.name: one.title for task in TASKS.values() for one in task.measures}
CODES = {
    "training": TRAINING_NAMES,
    "train": {MEAN: "single corpora (mean)"},
    "against_train": {MEAN: "single corpora (mean)"},
    "test": {MEAN: "Mean of the corpora"},
    "verdict": {"unclear": "no clear difference", "untested": "not tested"},
}
TEST_AUDIO = {
    "yes": "The test corpus's audio was used, without its labels.",
    "no": "The models know nothing of the test corpus's audio.",
    "unknown": "It is not known whether the test corpus's audio was used.",
}
# These may look like numbers.
USERS_TEXT = {
    *("item", "speaker", "detail", "language", "speech", "khz", "train"),
    *("reasons", "omitted_reasons"),
}
DECIMALS = {"relative_gain": 1, "minutes": 1}
FRACTION = re.compile(r"-?\d+\.\d+(e-\d+)?")


def heading(column: str) -> str:
    words = column.removeprefix("percent_").replace("_", " ")
    return HEADINGS.get(column, words[:1].upper() + words[1:])


def label(column: str, text: str) -> str:
    """A key's value, in words."""
    return CODES.get(column, {}).get(text, text)


def context(column: str, text: str) -> str:
    """A sentence for a caption, about a key that all rows share."""
    if column == "test_audio_used":
        return TEST_AUDIO[text]
    return f"{heading(column)}: {label(column, text)}."


def value(column: str, text: str, decimals: int) -> str:
    if column in USERS_TEXT or not FRACTION.fullmatch(text):
        return label(column, text)
    if column.partition("_")[0] == "p":
        return p_text(text)
    sign = "+" if "gain" in column else ""
    return f"{number(text):{sign}z.{DECIMALS.get(column, decimals)}f}".replace("-", MINUS)


def bounds(row: Text, column: str, decimals: int) -> list[str]:
    """Both ends of a value's interval, or nothing."""
    ends = [row.get(f"{column}_{end}") for end in ("low", "high")]
    return [value(column, end, decimals) for end in ends if end]


def with_interval(row: Text, column: str, unit: str = "", decimals: int = 1) -> str:
    """Such as `72.0 % (70.1 to 73.9)`."""
    interval = " to ".join(bounds(row, column, decimals)) or "no interval"
    return f"{value(column, row[column], decimals)}{unit} ({interval})"


def score_phrase(row: Text, column: str = "score") -> str:
    """A score or a gain in the row's own measure."""
    unit = (" points" if column == "gain" else " %") * measure_of(row).percent
    return with_interval(row, column, unit, measure_of(row).decimals)


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def named(name: str) -> str:
    """A corpus or experiment in a sentence, where `car` or `best` would read as a plain word."""
    return f"`{name}`"
