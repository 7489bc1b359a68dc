"""Lists the files below a folder, and makes a row of each that holds audio."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fnmatch import translate
from itertools import islice

from crossemo.corpora.patterns import fields_of, match_names
from crossemo.corpora.probing import probe
from crossemo.corpora.table import Table
from crossemo.errors import InputError
from crossemo.wording import counted, examples

MEDIA_ENDINGS = frozenset(
    re.findall(
        r"\w+",
        "3g2 3ga 3gp aac ac3 aif aifc aiff amr ape asf au avi awb caf eac3 flac flv gsm m2ts m4a "
        "m4b m4v mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts mxf nist oga ogg ogv opus rf64 shn snd "
        "sph spx tta vob w64 wav wave weba webm wma wmv wv",
    )
)
MOST_FILES = 2_000_000
# Of the files with one unknown ending.
FILES_TRIED = 5
# What archivers and file servers leave behind, besides the names that start with a dot.
LITTER = ("__MACOSX", "@eaDir")
log = logging.getLogger(__name__)


def list_files(folder: str) -> list[str]:
    """The sorted paths below a folder, through links, without hidden files such as `._a.wav`."""
    if not os.path.isdir(folder):
        cause = "is a file, not a folder" if os.path.exists(folder) else "is not there"
        raise InputError(f"{folder} {cause}")
    files = []
    try:
        for file in _walk(folder, "", (os.path.realpath(folder),)):
            files.append(file)
            if len(files) > MOST_FILES:
                raise InputError(
                    f"{folder} holds over {MOST_FILES:,} files, the limit for a corpus"
                )
    except OSError as error:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}") from None
    return sorted(files)


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    with os.scandir(folder) as found:
        entries = [e for e in found if not e.name.startswith(".") and e.name not in LITTER]
    for entry in entries:
        if not entry.is_dir():
            yield prefix + entry.name
        elif (real := os.path.realpath(entry.path)) not in ancestors:
            yield from _walk(entry.path, f"{prefix}{entry.name}/", (*ancestors, real))


def media_among(files: Sequence[str], pattern: str) -> list[str]:
    """The files with the ending of audio or video, or with one that the pattern spells out."""
    spelt = re.search(r"\.(\w+)\$?$", pattern)
    endings = {*MEDIA_ENDINGS, *([spelt[1].lower()] if spelt else [])}
    return [file for file in files if _ending(file) in endings]


def audio_among(
    folder: str, files: Sequence[str], pattern: str = ""
) -> tuple[list[str], list[str]]:
    """The audio below a folder, and the other files. For a rare ending, content decides."""
    audio, by_ending = set(media_among(files, pattern)), defaultdict(list)
    for file in files:
        if file not in audio:
            by_ending[_ending(file)].append(file)
    for own in by_ending.values():
        paths = (os.path.join(folder, file) for file in own)
        tried = [not _is_text(path) and bool(probe(path)) for path in islice(paths, FILES_TRIED)]
        if any(tried):
            audio.update(f for f in own if all(tried) or probe(os.path.join(folder, f)))
    return [file for file in files if file in audio], [file for file in files if file not in audio]


def audio_at(folder: str) -> list[str]:
    """The audio below a folder, with a notice of the other files."""
    audio, others = audio_among(folder, list_files(folder))
    if audio and others:
        log.warning("crossemo: %s: %s", folder, no_audio_in(others))
    return audio


def no_audio_in(files: Sequence[str]) -> str:
    return f"no audio in {counted(len(files), 'file')}: {examples(files)}"


def _ending(file: str) -> str:
    _, dot, ending = file.rpartition(".")
    return ending.lower() if dot and "/" not in ending else ""


def _is_text(path: str) -> bool:
    """Most other files are text, and that spares loading the decoders."""
    try:
        if not os.path.isfile(path):
            return True
        with open(path, "rb") as file:
            return not re.search(rb"[\x00-\x08]", file.read(4096))
    except OSError:
        return True


def glob_test(glob: str) -> Callable[[str], object]:
    """Whether a path, or a folder on it, ends as `glob` does, in any letter case."""
    glob = glob.replace("\\", "/").removeprefix("./").strip("/")
    either = "|".join(translate(form) for form in (f"*/{glob}", f"*/{glob}/*"))
    matches = re.compile(either, re.IGNORECASE).match
    return lambda path: matches(f"/{path}")


def match_files(folder: str, files: Sequence[str], pattern: str, once: bool = False) -> Table:
    """A row per file: `file`, `name` (without folders and ending) and the pattern's fields.

    With `once`, two files that the pattern cannot tell apart are refused as copies.
    """
    if not files:
        raise InputError(f"{folder} holds no audio files. Is the corpus still in its archive?")
    # The system hands over the bytes of such a name as surrogates, which no table can store.
    if garbled := [f for f in files if not f.isascii() and re.search("[\udc80-\udcff]", f)]:
        raise InputError(f"{folder}: the name of {examples(garbled)} is not UTF-8; rename it")
    matches = match_names(files, pattern, lambda row: os.path.join(folder, files[row]))
    if strays := [file for file, match in zip(files, matches, strict=True) if not match]:
        raise InputError(
            f"{folder}: {len(strays):,} of {len(files):,} audio files are not named like "
            f"`{pattern}`: {examples(strays)}. If they are no part of the corpus, list them or "
            "their folder under `ignore`"
        )
    if once:
        _refuse_copies(folder, files, [match[0] for match in matches])
    columns = {"file": list(files), "name": list(map(stem, files))} | fields_of(matches, pattern)
    prefix = os.path.join(folder, "")
    return Table(folder, [prefix + file for file in files], columns)


def stem(file: str) -> str:
    name = file.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _refuse_copies(folder: str, files: Sequence[str], read: Sequence[str]) -> None:
    first: dict[str, str] = {}
    for file, part in zip(files, read, strict=True):
        if (earlier := first.setdefault(part.lower(), file)) != file:
            raise InputError(
                f"{folder} holds a clip twice, as {earlier!r} and {file!r}. Point `path` at one "
                "copy of the corpus, or list the other under `ignore`"
            )
