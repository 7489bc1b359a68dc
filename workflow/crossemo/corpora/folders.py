"""Lists the files below a folder, and reads fields out of their names."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import translate

from crossemo.corpora.cells import header_key
from crossemo.corpora.table import Table
from crossemo.errors import InputError
from crossemo.wording import examples

MEDIA_ENDINGS = (
    "3gp aac aif aifc aiff amr au avi caf flac flv m4a m4v mka mkv mov mp2 mp3 mp4 mpeg mpg nist "
    "oga ogg opus rf64 snd sph w64 wav wave webm wma wmv"
)
MOST_FILES = 2_000_000
# What archivers and file servers leave behind, besides the names that start with a dot.
LITTER = ("__MACOSX", "@eaDir")

_PLACEHOLDER = re.compile(r"(\{[^\W\d]\w*(?::[1-9]\d{0,2})?\}|\*)")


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
    """The audio and video files, and any with an ending that the pattern spells out."""
    spelt = re.search(r"\.(\w+)\$?$", pattern)
    endings = {*MEDIA_ENDINGS.split(), *([spelt[1].lower()] if spelt else [])}
    return [file for file in files if file.rpartition(".")[2].lower() in endings]


def glob_test(glob: str) -> Callable[[str], object]:
    """Whether a path, or a folder on it, ends as `glob` does, in any letter case."""
    glob = glob.replace("\\", "/").removeprefix("./").strip("/")
    either = "|".join(translate(form) for form in (f"*/{glob}", f"*/{glob}/*"))
    matches = re.compile(either, re.IGNORECASE).match
    return lambda path: matches(f"/{path}")


def compile_pattern(pattern: str, greedy: bool = True) -> re.Pattern[str]:
    """A regular expression with named groups, or a template, as a match of a path's end."""
    expression = pattern if "(?P<" in pattern else _expand(pattern, greedy)
    if "(?p<file>" in expression.lower():
        raise ValueError("`file` is the whole path already; give the field another name")
    try:
        return re.compile(rf"(?:^|(?<=/))(?:{expression.removeprefix('^')})\Z", re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error.msg}") from None


def _expand(template: str, greedy: bool) -> str:
    parts = _PLACEHOLDER.split(template.replace("\\", "/"))
    if any("{" in text or "}" in text for text in parts[::2]):
        raise ValueError(f"{template!r} has a field that is not like {{speaker}} or {{speaker:2}}")
    lazy = "" if greedy else "?"
    expression, seen = re.escape(parts[0]), set()
    for before, placeholder, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        name, _, width = placeholder.strip("{}").partition(":")
        borders = "".join(mark for mark in before[-1:] + after[:1] if not mark.isalnum())
        if name == "*":
            expression += f"[^/]*{lazy}"
        elif name in seen:
            expression += f"(?P={name})"
        elif width:
            expression += f"(?P<{name}>[^/]{{{width}}})"
        else:
            expression += f"(?P<{name}>[^/{re.escape(borders)}]+{lazy})"
        seen.add(name)
        expression += re.escape(after)
    return expression


def match_files(folder: str, files: Sequence[str], pattern: str, once: bool = False) -> Table:
    """A row per file: `file`, `name` (without folders and ending) and the pattern's fields.

    With `once`, two files that the pattern cannot tell apart are refused as copies.
    """
    if not files:
        raise InputError(f"{folder} holds no audio files. Is the corpus still in its archive?")
    # The system hands over the bytes of such a name as surrogates, which no table can store.
    if garbled := [f for f in files if not f.isascii() and re.search("[\udc80-\udcff]", f)]:
        raise InputError(f"{folder}: the name of {examples(garbled)} is not UTF-8; rename it")
    greedy, lazy = compile_pattern(pattern), compile_pattern(pattern, greedy=False)
    matches = [greedy.search(file.rpartition(".")[0]) or greedy.search(file) for file in files]
    if strays := [file for file, match in zip(files, matches, strict=True) if not match]:
        raise InputError(
            f"{folder}: {len(strays):,} of {len(files):,} audio files are not named like "
            f"`{pattern}`: {examples(strays)}. If they are no part of the corpus, list them or "
            "their folder under `ignore`"
        )
    found = {file: match for file, match in zip(files, matches, strict=True) if match}
    if lazy.pattern != greedy.pattern:
        _refuse_two_readings(folder, found, lazy)
    if once:
        _refuse_copies(folder, found)
    columns = {"file": list(files), "name": [stem(file) for file in files]}
    for name in greedy.groupindex:
        columns[header_key(name)] = [(match[name] or "").strip() for match in found.values()]
    prefix = os.path.join(folder, "")
    return Table(folder, [prefix + file for file in files], columns)


def stem(file: str) -> str:
    name = file.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _refuse_two_readings(
    folder: str, found: dict[str, re.Match[str]], lazy: re.Pattern[str]
) -> None:
    for file, match in found.items():
        other = lazy.search(match.string)
        if other and other.groups() != match.groups():
            raise InputError(
                f"{os.path.join(folder, file)}: the pattern reads this name as "
                f"{match.groupdict()} and as {other.groupdict()}. Spell out more of the name, or "
                "give a field its width, as in {speaker:2}"
            )


def _refuse_copies(folder: str, found: dict[str, re.Match[str]]) -> None:
    first: dict[str, str] = {}
    for file, match in found.items():
        if (earlier := first.setdefault(match[0].lower(), file)) != file:
            raise InputError(
                f"{folder} holds a clip twice, as {earlier!r} and {file!r}. Point `path` at one "
                "copy of the corpus, or list the other under `ignore`"
            )
