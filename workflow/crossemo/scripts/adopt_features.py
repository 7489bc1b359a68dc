"""Takes features that lie under results/ into the cache: copied ones, and those of format 1."""

import logging
from contextlib import suppress
from pathlib import Path

from crossemo.audio.identity import KnownClips
from crossemo.errors import InputError
from crossemo.planning.jobs import Input, Job, Needs
from crossemo.planning.results import features_path, format_1_folder
from crossemo.planning.study import Study
from crossemo.scripts import inspect_audio, load_extractor, read_corpus
from crossemo.storage import read_columns, read_settings


class AdoptFeatures(Job):
    corpus: str
    features: load_extractor.Cached
    clips: Input
    audio: Input
    stored: list[Path]

    def run(self, out: Path) -> None:
        from crossemo.features.adoption import adopt_copied, adopt_format_1

        cache, audio = self.features.open(gpu=False), KnownClips.read(self.clips.path)
        for file in self.stored:
            wanted = set(audio.keys.values()) - cache.find(audio.keys.values()).blocks.keys()
            # Whatever cannot be read or shown to be right is extracted.
            with suppress(OSError, ValueError, KeyError, TypeError, InputError):
                if "clips" in read_settings(file):
                    taken = adopt_copied(cache, file, wanted)
                else:
                    taken = adopt_format_1(
                        cache, file, audio, read_columns(self.audio.path), wanted
                    )
                logging.getLogger("crossemo").info("took over %d clips from %s", taken, file)

    def needs(self, study: Study) -> Needs:
        size = study.matrix_mb(self.features.name, self.corpus)
        return Needs(4 * size, 0.03 * size)

    def uses(self) -> list[str]:
        return self.features.modules

    def is_done(self) -> bool:
        return False


def plan_all(study: Study, cached: load_extractor.Cached, corpus: str) -> list[Input]:
    name, roots = (
        features_path(cached.name, corpus),
        (study.results, format_1_folder(study.results)),
    )
    stored = [root / name for root in roots if (root / name).is_file()]
    # Only the features of clean audio lie there.
    if not stored or cached.extractor.degradation:
        return []
    job = AdoptFeatures(
        title=f"{cached.name}.{corpus}",
        corpus=corpus,
        features=cached,
        clips=read_corpus.clips(study, corpus),
        audio=inspect_audio.audio(study, corpus),
        stored=stored,
        after=[load_extractor.loaded(study, cached)],
    )
    return [study.add(job).file()]
