"""Samples of the corpora under data/, and their features, which go through the workflow's cache.

`python envs/ready_audio.py FOLDER` copies the noises that may be trained on into a folder.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from crossemo.core.digests import file_digest
from crossemo.data.audio.clips import SAMPLE_RATE, Span
from crossemo.data.audio.conditions import Condition, Degradation
from crossemo.data.audio.decode import read_items
from crossemo.data.audio.identity import KnownClips
from crossemo.data.corpora.emotions import DEFAULT_MAPPING
from crossemo.data.corpora.loading import load_corpus
from crossemo.data.corpora.settings import CorpusSettings
from crossemo.evaluation.tasks import Target
from crossemo.features.cache import FeatureCache
from crossemo.features.encoder_settings import EncoderSet
from crossemo.features.extractor import Extractor

DATA = Path("data")
WITHOUT_RECIPE: dict[str, dict[str, Any]] = {"visec": {"sheet": str(DATA / "visec/labels.csv")}}
# Cries and sneezes are voices, so they are left out.
VOICES = ("004 - Baby cry", "006 - Person sneeze")
HOUSES = ("Old Home", "Ranch House")


class Sample(NamedTuple):
    files: np.ndarray
    emotions: np.ndarray
    sexes: np.ndarray

    @staticmethod
    @cache
    def of(corpus: str, size: int, emotions: tuple[str, ...] = ()) -> "Sample":
        """As an experiment's `sample` draws it."""
        if corpus == "commands":
            # Its files have random names. Nobody rated them, so their label is an assumption.
            first = np.array(sorted(map(str, (DATA / corpus).glob("*.wav")))[:size])
            return Sample(first, np.full(size, "neutral"), np.full(size, ""))
        source = WITHOUT_RECIPE.get(corpus, {"recipe": corpus, "path": str(DATA / corpus)})
        where = {"emotion": list(emotions)} if emotions else {}
        settings = CorpusSettings(**source, sample=size, where=where)
        loaded = load_corpus(corpus, settings, DEFAULT_MAPPING)
        usable = {item for item, sound in read_items(loaded.clips) if isinstance(sound, list)}
        described = zip(*(loaded.labels[name] for name in ("item", "emotion", "sex")), strict=True)
        rows = [
            (loaded.clips[item][0].path, emotion, sex or "")
            for item, emotion, sex in described
            if item in usable
        ]
        return Sample(*np.array(rows).T)

    @staticmethod
    def joined(samples: Sequence["Sample"]) -> "Sample":
        return Sample(*map(np.concatenate, zip(*samples, strict=True)))


def classes_of(target: Target, emotions: np.ndarray) -> list[str | None]:
    return [DEFAULT_MAPPING[emotion].get(target.dimension, emotion) for emotion in emotions]


def noises(for_checks: bool) -> list[Path]:
    """Only the checks use ESC-10's last fold."""
    files = (file for file in DATA.glob("esc10/*/*.ogg") if file.parent.name not in VOICES)
    return [file for file in files if file.name.startswith("5-") == for_checks]


def degradation(condition: Condition) -> Degradation:
    """For the checks."""
    rooms = [file for house in HOUSES for file in DATA.glob(f"rooms/*/{house}/*.wav")]
    noise_files, room_files = (
        tuple(sorted((file_digest(str(file)), str(file)) for file in files)) if used else ()
        for files, used in ((noises(True), condition.noise_files), (rooms, condition.room_files))
    )
    return Degradation(condition, 0, noise_files, room_files)


@dataclass(frozen=True)
class Encoder:
    cache_folder: Path

    def features(self, paths: Iterable[str], under: Degradation | None = None) -> np.ndarray:
        files = list(map(str, paths))
        audio = KnownClips({f: [Span(f)] for f in files}, {f: file_digest(f) for f in files})
        blocks = _cache(self.cache_folder, under).fill(audio, files).blocks
        return np.concatenate([blocks[audio.keys[file]] for file in files])

    def edited(self, files: np.ndarray, edit: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            copies = {file: f"{folder}/{number}.wav" for number, file in enumerate(files)}
            for file, utterances in read_items({file: [Span(file)] for file in files}):
                assert isinstance(utterances, list)
                soundfile.write(copies[file], edit(utterances[0]), SAMPLE_RATE)
            return self.features([copies[file] for file in files])


@cache
def _cache(folder: Path, under: Degradation | None) -> FeatureCache:
    extractor = Extractor.of(EncoderSet(encoder="facebook/w2v-bert-2.0"))
    extractor = extractor.under(under) if under else extractor
    return FeatureCache(folder, extractor, extractor.probe())


if __name__ == "__main__":
    (noise_folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for noise in noises(for_checks=False):
        shutil.copy2(noise, noise_folder)
