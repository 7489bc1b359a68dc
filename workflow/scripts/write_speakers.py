from pathlib import Path

from crossemo.job import Spec, run
from crossemo.storage import write_columns


def read_fetched(spec: Spec, corpus: str, folder: Path) -> dict[str, list[str]]:
    # Imported here, since the spec of a user's own corpus holds its speakers already.
    from crossemo.corpora.loading import load_corpus
    from crossemo.corpora.settings import CorpusSettings

    settings = CorpusSettings.model_validate(spec["settings"])
    labels = load_corpus(corpus, settings, {}, folder).labels
    return {name: labels[name] for name in ("item", "speaker", "group")}


def main(spec: Spec, corpus: str, folder: Path | None, speakers: Path) -> None:
    write_columns(speakers, read_fetched(spec, corpus, folder) if folder else spec["speakers"])


if __name__ == "__main__":
    run(main)
