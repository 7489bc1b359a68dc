from pathlib import Path
from typing import Any

import numpy as np

from crossemo.dimensions import RATINGS
from crossemo.job import Spec, run
from crossemo.storage import write_columns


def read_fetched(spec: Spec, corpus: str, folder: Path) -> dict[str, list[Any]]:
    # Imported here, since the spec of a user's own corpus holds its labels already.
    from pydantic import TypeAdapter

    from crossemo.corpora.loading import load_corpus
    from crossemo.corpora.settings import CorpusSettings, Mapping

    settings = CorpusSettings.model_validate(spec["settings"])
    mapping = TypeAdapter(Mapping).validate_python(spec["mapping"])
    return load_corpus(corpus, settings, mapping, folder).labels


def main(spec: Spec, corpus: str, folder: Path | None, labels: Path) -> None:
    columns = read_fetched(spec, corpus, folder) if folder else spec["labels"]
    who = {name: columns[name] for name in ("item", "speaker", "group")}
    ratings = {name: np.array(columns[name], float) for name in RATINGS}
    write_columns(labels, who | dict(sorted(columns.items())) | ratings)


if __name__ == "__main__":
    run(main)
