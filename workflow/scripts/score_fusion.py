import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crossemo.atomic import write_text
from crossemo.export import data_kind
from crossemo.fusion.analysis import agreement_rows, corpus_row, descriptor_rows, percent_rows
from crossemo.fusion.joining import for_items, where
from crossemo.fusion.perspectives import SHUFFLED
from crossemo.fusion.scores import OPTIMISTIC, Row, corrected, system_rows, wide_row
from crossemo.fusion.tables import COLUMNS
from crossemo.job import Spec, run
from crossemo.storage import read_columns, read_settings


def main(
    spec: Spec,
    experiment: str,
    labels: list[Path],
    folds: list[Path],
    audio: list[Path],
    models: list[Path],
    selections: list[Path],
    derived: list[Path],
    predictions: list[Path],
    scores: Path,
) -> None:
    tables: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    origin = {"experiment": experiment, "protocol": spec["protocol"]}

    def add(table: str, rows: Iterable[Row], **keys: Any) -> None:
        tables[table] += [
            origin | keys | row | {"data": data_kind(spec["synthetic"])} for row in rows
        ]

    caveat = ""
    if spec["protocol"] == "published":
        caveat = OPTIMISTIC["searched" if spec["searched"] else "fixed"]
    systems = {path.stem: read_columns(path) for path in predictions}
    for labels_file, folds_file, audio_file in zip(labels, folds, audio, strict=True):
        corpus, assigned = labels_file.stem, read_columns(folds_file)
        items, fold = assigned["item"], assigned["fold"]
        truth = for_items(read_columns(labels_file), items)
        seconds = for_items(read_columns(audio_file, ["item", "seconds"]), items)["seconds"]
        about = {"corpus": corpus, "language": spec["languages"][corpus]}
        add("fusion_corpora", [corpus_row(truth, fold, seconds)], **about)
        chosen = {}
        for path, derived_file in zip(selections, derived, strict=True):
            if path.parent.name != corpus:
                continue
            chosen[path.stem] = selection = read_columns(path)
            keys = {"corpus": corpus, "perspective": path.stem}
            add("fusion_percents", percent_rows(selection), **keys)
            add("fusion_agreement", agreement_rows(read_columns(derived_file), truth), **keys)
            if path.stem != SHUFFLED:
                descriptors = read_settings(path)["descriptors"]
                add("fusion_descriptors", descriptor_rows(selection, descriptors), **keys)
        for dimension in spec["dimensions"]:
            keys = {"corpus": corpus, "dimension": dimension}
            predicted = {
                system: for_items(where(table, **keys), items)["prediction"]
                for system, table in systems.items()
            }
            rows = system_rows(truth[dimension], predicted, truth["group"], fold, caveat)
            percents = {
                perspective: where(table, dimension=dimension)["percent"].tolist()
                for perspective, table in chosen.items()
            }
            add("fusion", rows, **keys)
            add("fusion_systems", [wide_row(rows, percents)], **keys)
    tables["fusion"] = corrected(tables["fusion"])
    add("fusion_mixtures", filter(None, (read_settings(path).get("summary") for path in models)))
    write_text(scores, json.dumps(tables))


if __name__ == "__main__":
    run(main)
