from pathlib import Path

import pytest

from crossemo.corpora.labels import label_items
from crossemo.corpora.manifest import clips_of, read_corpus
from crossemo.corpora.settings import DEFAULT_MAPPING, CorpusSettings


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def read():
    """A corpus's label columns, with each item's `spans`, and the reader's `remarks`."""

    def read(common_mapping=DEFAULT_MAPPING, fetched=None, **given):
        settings = CorpusSettings(**given)
        utterances, remarks = read_corpus("test", settings, fetched)
        labels = label_items("test", utterances, settings, common_mapping)
        clips = clips_of(utterances)
        assert list(clips) == labels["item"] == sorted(labels["item"])
        return labels | {"spans": list(clips.values()), "remarks": list(remarks)}

    return read


@pytest.fixture(scope="session")
def read_sheet(read):
    """The same for the text or bytes of a sheet."""

    def read_sheet(content, **given):
        Path("labels.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read(sheet="labels.csv", **given)

    return read_sheet


@pytest.fixture(scope="session")
def tree():
    """Write files by name. Audio stays empty, because reading a corpus opens none."""

    def tree(*names, texts=None):
        for name, text in (dict.fromkeys(names, "") | (texts or {})).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return tree
