"""Fits a config that was written for openSMILE's own command to our source and sink."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from crossemo.errors import InputError, unknown
from crossemo.features.conf_files import opensmile_core

SOURCE, SINK = r"\{\cm[source{?}:]}", r"\{\cm[sink{?}:]}"
AUDIO_SOURCES = ("cWaveSource", "cPortaudioSource", "cExternalAudioSource", "cFFmpegSource")
MOST_LINES = 100_000

_INCLUDE = re.compile(r"\\\{(?:\\cm\[(\w+)[^{\]]*(?:\{(.*?)\})?.*|(.*))\}")
_INSTANCE = re.compile(r"instance\[(.+?)\]\.type\s*=\s*(\w+)")
_SECTION = re.compile(r"\[.+:(\w+)\]")
_LEVEL = re.compile(r"(reader|writer)\.dmLevel\s*=\s*([\w; .-]*\w)")


def fitted(config: Path, level: str, scratch: Path) -> tuple[Path, str]:
    """The config to run, and the level to read. One that has no source or sink is run as it is.

    Otherwise its own are taken out: they would read `test.wav`, and write into the working folder.
    """
    lines = list(islice(_lines(config, {}, ()), MOST_LINES))
    kept, kind, source, written, read_by_sinks = [], "", "wave", set(), set()
    for line in lines:
        if section := _SECTION.match(line):
            kind = section[1]
        if (levels := _LEVEL.match(line)) and levels[1] == "writer":
            written.add(levels[2])
            source = levels[2] if kind in AUDIO_SOURCES else source
        elif levels and kind.endswith("Sink"):
            read_by_sinks.add(levels[2])
        about = instance[2] if (instance := _INSTANCE.match(line)) else kind
        if not (about in AUDIO_SOURCES or about.endswith("Sink") or line in (SOURCE, SINK)):
            kept.append(line)
    if SOURCE in lines and SINK in lines:
        return config, level
    # By default the features are what the config itself would have saved, from one level or more.
    saved = [one for one in read_by_sinks if level in one.split(";") or level not in written]
    if level == "func" and len(saved) == 1:
        [level] = saved
    if not written.issuperset(level.split(";")):
        raise InputError(f"{config}: {unknown('level', level, sorted(written))}; set `level`")
    ours = [SOURCE, "[samples:cWaveSource]", f"writer.dmLevel = {source}", SINK, ""]
    (scratch / config.name).write_bytes(os.fsencode("\n".join([*kept, *ours])))
    return scratch / config.name, level


def _lines(file: Path, options: dict[str, Path | None], within: tuple[Path, ...]) -> Iterator[str]:
    """A config's lines without block comments, and with its included files in their places."""
    if file.resolve() in within:
        raise InputError(f"{file} includes itself")
    text = re.sub(r"(?ms)^\s*/\*.*?\*/", "", os.fsdecode(file.read_bytes()).removeprefix("\ufeff"))
    for line in map(str.strip, text.splitlines()):
        if not (include := _INCLUDE.match(line)):
            yield line
            continue
        option, default, name = include.groups()
        if option in ("source", "sink"):
            yield SOURCE if option == "source" else SINK
            continue
        found = _find(name or default or "", file)
        found = options.setdefault(option, found) if option else found
        # openSMILE names a file that it cannot find, unless its section is taken out.
        yield from _lines(found, options, (*within, file.resolve())) if found else [line]


def _find(name: str, including: Path) -> Path | None:
    """A config is often copied without the folder `shared`, which the package has too."""
    name = name.strip()
    places = [
        including.parent / name,
        Path(name),
        opensmile_core() / "config/shared" / Path(name).name,
    ]
    return next((place for place in places if place.is_file()), None)
