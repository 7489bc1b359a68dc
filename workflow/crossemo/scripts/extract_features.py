"""Extracts, into the cache, those clips of one shard of a corpus that it lacks."""

import math
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.audio.identity import KnownClips
from crossemo.features.encoder_settings import EncoderSet, local_gpus
from crossemo.planning.jobs import Input, Job, Needs, Place
from crossemo.planning.study import Study
from crossemo.scripts import adopt_features, load_extractor, read_corpus
from crossemo.scripts.load_extractor import extracted

# A shard's CPU seconds. On a cluster it must be worth a wait in the queue, and short enough to
# lose. On one machine each core gets a few. Either way it dwarfs the extractor's start.
CLUSTER_SECONDS, LEAST_SECONDS, MOST_SECONDS = 150, 15, 600
SHARDS_PER_CORE, STARTS_PER_SHARD = 3, 20
# A cautious guess at how many cores a GPU is worth.
GPU_CORES = 10


class ExtractFeatures(Job):
    corpus: str
    features: load_extractor.Cached
    clips: Input
    shard: int
    shards: int
    # Of the audio that the planner found lacking.
    seconds: float
    # Whether it must use a GPU or must not. With None it takes one that it sees and can use.
    gpu: bool | None
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("crossemo.audio.decode",)

    def run(self, out: Path) -> None:
        audio = KnownClips.read(self.clips.path)
        cache = self.features.open(gpu=self.gpu)
        cache.fill(audio, audio.shard(self.shard, self.shards))

    def needs(self, study: Study) -> Needs:
        feature_set, corpus = extracted(study, self.features.name), study.corpora[self.corpus]
        values = study.matrix_mb(self.features.name, self.corpus) / self.shards
        memory = 4 * values + feature_set.memory_mb(corpus.longest_seconds)
        seconds = feature_set.cpu_seconds(self.seconds / (GPU_CORES if self.gpu else 1))
        return Needs(memory, seconds, disk=values)

    def uses(self) -> list[str]:
        return self.features.modules

    def is_done(self) -> bool:
        """It is planned only for clips that the cache lacks."""
        return False


def plan_all(study: Study, cached: load_extractor.Cached, corpus: str) -> list[Input]:
    from crossemo.scripts.extract_on_gpu import ExtractOnGpu

    features, found = cached.name, study.corpora[corpus]
    on_gpu = isinstance(study.feature_sets[features], EncoderSet) and _has_gpu(study)
    # A local GPU was not asked for, so where it is too old the CPU does the work.
    gpu = (None if on_gpu else False) if study.cores else (on_gpu or None)
    shards = math.ceil(_shard_count(study, features, corpus) / (GPU_CORES if on_gpu else 1))
    seconds = [found.seconds / shards] * shards
    if found.listing:
        audio, cache = found.listing.audio, cached.open()
        known = cache.find(audio.keys.values()).blocks if cache.is_probed else {}
        lacking = {
            item: found.lengths[item] for item, key in audio.keys.items() if key not in known
        }
        seconds = [sum(lacking.get(i, 0) for i in audio.shard(n, shards)) for n in range(shards)]
    if not any(seconds):
        return []
    after = [load_extractor.loaded(study, cached), *adopt_features.plan_all(study, cached, corpus)]
    jobs = (
        (ExtractOnGpu if on_gpu else ExtractFeatures)(
            title=f"{features}.{corpus}.{shard}",
            corpus=corpus,
            features=cached,
            clips=read_corpus.clips(study, corpus),
            shard=shard,
            shards=shards,
            seconds=round(own),
            gpu=gpu,
            after=after,
        )
        for shard, own in enumerate(seconds)
        if own
    )
    return [study.add(job).file() for job in jobs]


@cache
def _has_gpu(study: Study) -> bool:
    return local_gpus() > 0 if study.cores else study.config.asks_for_gpus


def _shard_count(study: Study, features: str, corpus: str) -> int:
    feature_set, found = extracted(study, features), study.corpora[corpus]
    each = float(CLUSTER_SECONDS)
    if study.cores:
        everything = feature_set.cpu_seconds(sum(one.seconds for one in study.corpora.values()))
        each = min(max(everything / (SHARDS_PER_CORE * study.cores), LEAST_SECONDS), MOST_SECONDS)
    each = max(each, STARTS_PER_SHARD * feature_set.cpu_seconds(0))
    return max(1, min(math.ceil(feature_set.cpu_seconds(found.seconds) / each), found.items))
