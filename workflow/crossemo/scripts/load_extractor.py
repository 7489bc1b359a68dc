"""Fetches an encoder, and tries a feature set on the probe, so that a bad one fails only once."""

from functools import cache
from pathlib import Path
from typing import ClassVar, cast

from crossemo.audio.conditions import Degradation
from crossemo.features.cache import FeatureCache
from crossemo.features.extractor import Extractor
from crossemo.features.holdings import note_name
from crossemo.features.settings import ExtractedSet
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec, Unnamed
from crossemo.planning.study import Study


class Cached(Spec):
    """A feature set and its cache. The two digests stand for all that decides its values."""

    name: str
    definition: str
    code: str
    extractor: Unnamed[Extractor]
    cache: Unnamed[Path]

    def open(self, **settings: object) -> FeatureCache:
        own = self.extractor._replace(settings=self.extractor.settings | settings)
        return FeatureCache(self.cache, own)

    @property
    def modules(self) -> list[str]:
        return [self.extractor.module]


class LoadExtractor(Job):
    features: Cached
    # Compute nodes are often offline.
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        cache = self.features.open(gpu=False)
        cache.extractor.call("fetch")
        assert cache.probe
        note_name(
            cache.folder, self.features.name + " (degraded)" * bool(cache.extractor.degradation)
        )

    def needs(self, study: Study) -> Needs:
        feature_set = extracted(study, self.features.name)
        return Needs(feature_set.memory_mb(0), 2 * feature_set.cpu_seconds(0))

    def uses(self) -> list[str]:
        return self.features.modules

    def is_done(self) -> bool:
        """What it leaves lies in caches, which may have been cleared."""
        return False


def extracted(study: Study, features: str) -> ExtractedSet:
    return cast(ExtractedSet, study.feature_sets[features])


@cache
def cached(study: Study, features: str, degradation: Degradation | None = None) -> Cached:
    own = Extractor.of(extracted(study, features))
    own = own.under(degradation) if degradation else own
    return Cached(
        name=features, definition=own.definition, code=own.code, extractor=own, cache=study.cache
    )


def loaded(study: Study, features: Cached) -> Input:
    return study.add(LoadExtractor(title=features.name, features=features)).file()
