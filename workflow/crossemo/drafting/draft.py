"""One corpus's part of a config, while it is being worked out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import ValidationError

from crossemo.config_messages import explain
from crossemo.corpora.emotions import DEFAULT_MAPPING, category
from crossemo.corpora.loading import LoadedCorpus, load_corpus
from crossemo.corpora.settings import CorpusSettings
from crossemo.errors import InputError
from crossemo.wording import some_of

NAME = "_"
# A column holds emotions where so many of its cells are known ones.
EMOTIONAL_SHARE = 0.5


@dataclass(frozen=True)
class Draft:
    keys: dict[str, Any]
    # What the user should check or answer.
    questions: tuple[str, ...] = ()
    # What it reads as, or else why it does not.
    loaded: LoadedCorpus | None = field(default=None, repr=False)
    fault: str = ""

    @property
    def settings(self) -> CorpusSettings:
        try:
            return CorpusSettings.model_validate(self.keys)
        except ValidationError as error:
            raise InputError(explain(error.errors()[0])) from None

    def given(self, keys: dict[str, Any], question: str = "") -> Self:
        """With further keys. Those that hold mappings are merged."""
        merged = {
            key: self.keys[key] | one if isinstance(self.keys.get(key), dict) else one
            for key, one in keys.items()
        }
        questions = (*self.questions, *filter(None, [question]))
        return replace(self, keys=self.keys | merged, questions=questions, loaded=None, fault="")

    def read(self) -> Self:
        """Through the one way in, so that what is drafted is what a run will see."""
        try:
            return replace(self, loaded=load_corpus(NAME, self.settings, DEFAULT_MAPPING), fault="")
        except InputError as error:
            return self.failed(str(error).removeprefix(f"corpus {NAME!r}: "))

    def failed(self, fault: str) -> Self:
        return replace(self, loaded=None, fault=fault)

    @property
    def items(self) -> int:
        return len(self.loaded.labels["item"]) if self.loaded else 0


def emotion_column(columns: dict[str, list[str]]) -> str | None:
    def share(cells: list[str]) -> float:
        known = {cell for cell in set(cells) if category(cell) in DEFAULT_MAPPING}
        return sum(cell in known for cell in cells) / len(cells) if len(known) > 1 else 0

    best = max(columns, key=lambda name: share(columns[name]), default=None)
    return best if best and share(columns[best]) >= EMOTIONAL_SHARE else None


def glimpse(name: str, cells: Iterable[str]) -> str:
    """Such as `take (1, 2, 3 and 9 more)`."""
    return f"{name} ({some_of([cell[:20] for cell in sorted(set(cells))])})"


def who_speaks(columns: dict[str, list[str]]) -> str:
    """A wrong guess would pass for speaker-independent, so none is made."""
    repeating = [glimpse(n, own) for n, own in columns.items() if 1 < len(set(own)) < len(own)]
    choices = f" It may be {some_of(repeating, 6)}." if repeating else ""
    return (
        "Who speaks? Until `speaker` names a column in place of null, a speaker may both train and"
        f" test, and intervals are too narrow.{choices}"
    )
