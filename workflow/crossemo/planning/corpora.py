"""Lists each corpus's audio and labels, and plans the jobs that take them in."""

import logging
import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossemo.audio.clips import Clips, Span, shard_of
from crossemo.config import Config
from crossemo.corpora.loading import load_corpus
from crossemo.corpora.recipe import recipe_files
from crossemo.corpora.remarks import EXCLUDED, Remark
from crossemo.corpora.sources import Description, describe
from crossemo.demo.catalogue import CORPORA as DEMO_CORPORA
from crossemo.planning.plan import CorpusPlan
from crossemo.planning.specs import Specs, spell, stored
from crossemo.provenance import digest, provenance

# About a minute of openSMILE: long enough to be worth a submission, short enough to lose.
SHARD_SECONDS = 3600
# Only a large file is opened for its length, which decides a job's memory. The others are judged
# by size: 16 kHz 16-bit, or 64 kbit/s.
LARGE_FILE_BYTES = 10_000_000
BYTES_PER_SECOND = {".wav": 32_000, ".aif": 32_000, ".aiff": 32_000, ".sph": 16_000}
COMPRESSED_BYTES_PER_SECOND = 8_000
# That overrates audio of high sample rates, so no shard is made smaller than this for its sake.
SHARD_LEAST_ITEMS, LONG_ITEM_SECONDS = 1000, 30
# However short an item is, it costs a start of the extractor and a row of features.
LEAST_ITEM_SECONDS = 1
FETCHED_LONGEST_SECONDS = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    """A corpus as the driver finds it. One that is yet to be fetched has no clips or labels."""

    description: Description
    clips: Clips | None
    labels: dict[str, list[Any]] | None
    # Each file's size, modification time and whether it can be read; None where it is missing.
    stamps: dict[str, tuple[int, ...] | None]
    remarks: tuple[Remark, ...] = ()


def list_corpus(name: str, config: Config) -> Listing:
    settings = config.corpora[name]
    description = describe(name, settings)
    if description.fetch:
        return Listing(description, None, None, {})
    loaded = load_corpus(name, settings, config.mapping)
    clips, labels, remarks = loaded.clips, loaded.labels, loaded.remarks
    for remark in remarks:
        if remark.code != EXCLUDED:
            logger.warning("crossemo: corpus %r: %s", name, remark.detail)
    files = {span.path for spans in clips.values() for span in spans}
    return Listing(description, clips, labels, {file: _stamp(file) for file in files}, remarks)


def plan_corpus(name: str, listing: Listing) -> CorpusPlan:
    about = listing.description
    if listing.clips is None or listing.labels is None:
        folder = "results/work/generated" if about.fetch in DEMO_CORPORA else "resources/downloads"
        return CorpusPlan(
            fetched=f"{folder}/{about.fetch}",
            synthetic=about.synthetic,
            items=about.clips,
            speakers=about.speakers,
            groups=about.groups,
            seconds=about.seconds,
            longest_seconds=FETCHED_LONGEST_SECONDS,
            shards=math.ceil(about.seconds / SHARD_SECONDS),
        )
    lengths = [sum(_seconds(span, listing) for span in spans) for spans in listing.clips.values()]
    work = sum(map(_work_seconds, lengths))
    return CorpusPlan(
        fetched=None,
        synthetic=about.synthetic,
        items=len(lengths),
        speakers=len(set(listing.labels["speaker"])),
        groups=len(set(listing.labels["group"])),
        seconds=sum(lengths),
        longest_seconds=max(lengths),
        shards=_shard_count(name, min(work / SHARD_SECONDS, len(listing.stamps))),
    )


def audio_specs(name: str, listing: Listing, corpus: CorpusPlan, config: Config) -> Specs:
    """What decides a corpus's audio. A shard's listing changes only with its own clips."""
    if listing.clips is None:
        fetch = listing.description.fetch
        source = {
            "settings": config.corpora[name].audio_part(),
            "shards": corpus.shards,
            **provenance("list_clips", files=_recipe_files(listing)),
        }
        generated = {f"generate/{fetch}": provenance("generate_corpus")}
        return {f"source/{name}": source} | (generated if fetch in DEMO_CORPORA else {})
    shards: list[Clips] = [{} for _ in range(corpus.shards)]
    for item, spans in listing.clips.items():
        shards[shard_of(spans, corpus.shards)][item] = spans
    return {
        f"clips/{name}/{shard}": {
            "shards": corpus.shards,
            "clips": clips,
            "stamps": digest(
                spell([listing.stamps[span.path] for spans in clips.values() for span in spans])
            ),
        }
        for shard, clips in enumerate(shards)
    }


def speakers_spec(name: str, listing: Listing, config: Config) -> dict[str, Any]:
    """Apart from the labels, so that a changed label spares the jobs that never see one."""
    code = provenance("write_speakers", files=_recipe_files(listing))
    if listing.labels is None:
        return {"settings": config.corpora[name].audio_part(), **code}
    return {"speakers": {key: listing.labels[key] for key in ("item", "speaker", "group")}, **code}


def labels_spec(name: str, listing: Listing, config: Config) -> dict[str, Any]:
    """The labels themselves or, for a corpus that is yet to be fetched, how to read them."""
    if listing.labels is not None:
        return {"labels": listing.labels, **provenance("write_labels")}
    given = config.model_dump(mode="json", include={"mapping"})
    return {
        "settings": config.corpora[name].model_dump(mode="json", exclude_unset=True),
        "mapping": given["mapping"],
        **provenance("write_labels", files=_recipe_files(listing)),
    }


def _recipe_files(listing: Listing) -> list[Path]:
    return [file for name, file in recipe_files().items() if name == listing.description.recipe]


def _work_seconds(length: float) -> float:
    if length > LONG_ITEM_SECONDS:
        return length
    return max(LEAST_ITEM_SECONDS, min(length, SHARD_SECONDS / SHARD_LEAST_ITEMS))


def _shard_count(name: str, ideal: float) -> int:
    """Keep the last run's count while it is near enough, so one more clip redoes one shard."""
    count = max(1, math.ceil(ideal))
    last = int(stored(f"clips/{name}/0").get("shards", 0))
    return last if count / 2 <= last <= count * 2 else count


def _stamp(file: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, os.access(file, os.R_OK)


def _seconds(span: Span, listing: Listing) -> float:
    end = _file_seconds(span.path, listing) if span.end is None else span.end
    return max(0, end - (span.start or 0))


def _file_seconds(file: str, listing: Listing) -> float:
    size = (listing.stamps[file] or (0, 0))[0]
    if size > LARGE_FILE_BYTES:
        # Imported here, so that a corpus of short clips is planned without it.
        from crossemo.audio.recordings import open_recording
        from crossemo.audio.stream import AudioFault

        # The audit names a file that does not open.
        with suppress(AudioFault), open_recording(file) as recording:
            if recording.declared_seconds:
                return recording.declared_seconds
    ending = os.path.splitext(file)[1].lower()
    return size / BYTES_PER_SECOND.get(ending, COMPRESSED_BYTES_PER_SECOND)
