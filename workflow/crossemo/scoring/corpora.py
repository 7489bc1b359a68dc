"""The paper's Table 1: what each corpus holds, once unusable items are left out."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from crossemo.dimensions import CLASSES, class_column
from crossemo.export import Row, data_kind
from crossemo.scoring.truth import usable_items
from crossemo.storage import Columns, rows_of

CLASS_COUNTS = [f"{dimension}_{name}" for dimension, names in CLASSES.items() for name in names]
COLUMNS = (
    *("corpus", "language", "speech", "items", "left_out", *CLASS_COUNTS, "minutes"),
    *("speakers", "female", "male", "groups", "khz", "data"),
)


def corpus_row(name: str, described: Mapping[str, Any], labels: Columns, audio: Columns) -> Row:
    usable = usable_items(labels, audio)
    kept = {column: values[usable] for column, values in labels.items()}
    rows = rows_of(kept["item"], audio["item"])
    voices = Counter(pair for pair in zip(kept["speaker"], kept["sex"], strict=True) if pair[1])
    # A speaker whose items disagree counts once, under the commoner sex, which comes last here.
    sexes = Counter(dict(pair for pair, _ in reversed(voices.most_common())).values())
    rates = [f"{rate / 1000:g}" for rate in sorted(set(audio["sample_rate"][rows].tolist()))]
    row = {
        "corpus": name,
        "language": described["language"],
        "speech": described["style"],
        "items": len(rows),
        "left_out": len(usable) - len(rows),
        "minutes": audio["seconds"][rows].sum() / 60,
        "speakers": len(set(kept["speaker"])),
        "groups": len(set(kept["group"])),
        "khz": " to ".join(dict.fromkeys(rates[:1] + rates[-1:])),
        "data": data_kind(described["synthetic"]),
    }
    row |= {sex: sexes[sex] if sexes else None for sex in ("female", "male")}
    for dimension, names in CLASSES.items():
        counts = Counter(filter(None, kept[class_column(dimension)]))
        row |= {f"{dimension}_{name}": counts[name] if counts else None for name in names}
    return row
