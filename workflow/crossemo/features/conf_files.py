"""Where openSMILE's config files are, and which files one of them reads."""

import importlib.util
import re
from functools import cache
from pathlib import Path

OWN_CONFIGS = Path(__file__).with_name("configs")

# Config files, below our folder and below the opensmile package's.
OWN_SETS = {"emo_large": "emo_large.conf", "frames": "frames.conf"}
MAKERS_SETS = {
    "egemaps": "egemaps/v02/eGeMAPSv02.conf",
    "compare": "compare/ComParE_2016.conf",
    "emobase": "emobase/emobase.conf",
    "is09": "is09-13/IS09_emotion.conf",
}

# `\{file}`, or `\{\cm[option{file}:help]}` where the file is an option's default.
INCLUDE = re.compile(rb"^\s*\\\{(?:\\cm\[[^{]*\{)?([^{}]+)\}", re.MULTILINE)


@cache
def opensmile_core() -> Path:
    """The package's folder, found without its import, which takes half a second."""
    package = importlib.util.find_spec("opensmile")
    assert package and package.origin
    return Path(package.origin).with_name("core")


def locate(config: str) -> Path:
    """The file behind a set's name, or a user's own file."""
    if config in OWN_SETS:
        return OWN_CONFIGS / OWN_SETS[config]
    if config in MAKERS_SETS:
        return opensmile_core() / "config" / MAKERS_SETS[config]
    return Path(config)


def with_includes(config: Path) -> list[Path]:
    """A config file and all that it includes, from the working folder or from beside itself."""
    files = [config.resolve()]
    for file in files:
        for name in INCLUDE.findall(file.read_bytes()):
            for folder in (Path(), file.parent):
                included = (folder / name.decode(errors="surrogateescape").strip()).resolve()
                if included.is_file() and included not in files:
                    files.append(included)
    return files
