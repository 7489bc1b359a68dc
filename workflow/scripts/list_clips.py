import json
from pathlib import Path

from crossemo.atomic import write_text
from crossemo.corpora.loading import load_corpus
from crossemo.corpora.settings import CorpusSettings
from crossemo.job import Spec, run


def main(spec: Spec, corpus: str, folder: Path, clips: Path) -> None:
    loaded = load_corpus(corpus, CorpusSettings.model_validate(spec["settings"]), {}, folder)
    listing = {"shards": spec["shards"], "clips": loaded.clips, "remarks": loaded.remarks}
    write_text(clips, json.dumps(listing))


if __name__ == "__main__":
    run(main)
