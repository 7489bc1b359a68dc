"""The conditions under which test audio can be heard, as a config states them."""

import itertools
import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from crossemo.errors import unknown
from crossemo.settings import Settings

CLEAN = "clean"
MOST_CONDITIONS = 100


class Codec(NamedTuple):
    """As FFmpeg names them, with the rates in kbit/s that it keeps to at 16 kHz."""

    encoder: str
    container: str
    rates: range
    options: dict[str, str] = {}


USUAL_KBPS = 16
CODECS = {
    "opus": Codec("libopus", "ogg", range(6, 65), {"vbr": "off"}),
    "mp3": Codec("libmp3lame", "mp3", range(8, 65, 8)),
    "aac": Codec("aac", "mp4", range(12, 49)),
}
# What a single word stands for.
WORDS: dict[str, dict[str, Any]] = {
    "noise": {"noise": 10},
    "reverb": {"reverb": 0.6},
    "telephone": {"telephone": True},
    "codec": {"codec": "opus"},
    **{name: {"codec": name} for name in CODECS},
}


def _in_unit(unit: str) -> BeforeValidator:
    def number(given: Any) -> Any:
        if isinstance(given, bool):
            raise ValueError("give a number")
        return re.sub(rf"(?i)\s*({unit})\s*$", "", given) if isinstance(given, str) else given

    return BeforeValidator(number)


class Condition(Settings):
    """Its parts act in the order of their keys, as they would between a mouth and a file."""

    reverb: Annotated[float, Field(ge=0.05, le=5), _in_unit("s")] | None = None
    """The decay time (T60) in seconds."""
    noise: Annotated[float, Field(ge=-30, le=60), _in_unit("db")] | None = None
    """The signal-to-noise ratio in dB."""
    noise_files: Annotated[str, Field(min_length=1)] | None = None
    """A file or folder of noise, in place of white noise."""
    telephone: bool = False
    """A telephone channel."""
    codec: Literal["opus", "mp3", "aac"] | None = None
    """`opus`, `mp3` or `aac`."""
    kbps: Annotated[int, _in_unit("k|kbps|kbit/s")] = USUAL_KBPS
    """The codec's bit rate."""

    @model_validator(mode="after")
    def _no_setting_is_ignored(self) -> Self:
        if self.noise_files and self.noise is None:
            raise ValueError("`noise_files` needs `noise`, the signal-to-noise ratio in dB")
        if self.kbps != USUAL_KBPS and not self.codec:
            raise ValueError("`kbps` has no effect without `codec`")
        if self.codec and self.kbps not in (rates := CODECS[self.codec].rates):
            steps = f" in steps of {rates.step}" * (rates.step > 1)
            raise ValueError(f"{self.codec} takes `kbps` from {rates[0]} to {rates[-1]}{steps}")
        if not self.parts:
            raise ValueError("a condition needs `reverb`, `noise`, `telephone` or `codec`")
        return self

    @property
    def parts(self) -> dict[str, str]:
        """Each part's name, and its sentence for the Methods text."""
        parts = {}
        if self.reverb:
            parts[f"reverb {self.reverb:g} s"] = (
                "Reverberation was a synthetic impulse response of the stated decay time (T60),"
                " with as much reflected as direct sound."
            )
        if self.noise is not None:
            source = f" from {self.noise_files}" if self.noise_files else ""
            parts[f"noise {self.noise:zg} dB{source}"] = (
                f"Noise{source or ' (white)'} was added at the stated ratio to the power of the"
                " speech, its pauses aside."
            )
        if self.telephone:
            parts["telephone"] = (
                "The telephone channel passed 300 to 3,400 Hz, sampled at 8 kHz with 8-bit"
                " \N{GREEK SMALL LETTER MU}-law."
            )
        if self.codec:
            parts[f"{self.codec} {self.kbps} kbit/s"] = "Codecs were FFmpeg's, at 16 kHz."
        return parts

    @property
    def name(self) -> str:
        return " + ".join(self.parts)


def as_listed(given: Any) -> Any:
    """A word is a condition, and a list within one gives a condition for each of its values."""
    conditions: list[Any] = []
    for one in given if isinstance(given, list) else [] if given is None else [given]:
        if isinstance(one, str):
            if (word := one.strip().lower()) not in (*WORDS, CLEAN):
                hint = ". A value goes in braces, as in {noise: 10}"
                raise ValueError(unknown("condition", one, WORDS) + hint)
            # Clean audio is scored in any case.
            conditions += [WORDS[word]] if word != CLEAN else []
        elif isinstance(one, dict):
            values = [
                value if isinstance(value, list) and value else [value] for value in one.values()
            ]
            chosen = itertools.islice(itertools.product(*values), MOST_CONDITIONS + 1)
            conditions += [dict(zip(one, each, strict=True)) for each in chosen]
        else:
            conditions.append(one)
    return conditions


class Degradation(NamedTuple):
    """A condition, and all else that decides what it does to a clip."""

    condition: Condition
    seed: int
    # The digest and path of each noise file, in the order of the digests.
    noises: tuple[tuple[str, str], ...] = ()

    @property
    def definition(self) -> list[Any]:
        """Nothing in it says where a file lies."""
        condition = self.condition
        seeded = condition.reverb or condition.noise is not None
        parts = condition.model_dump(exclude={"noise_files"})
        return [parts, self.seed if seeded else None, [digest for digest, _ in self.noises]]
