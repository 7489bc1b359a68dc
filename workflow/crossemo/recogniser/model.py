"""A final model: a folder of a JSON card and plain arrays. Loading it runs none of its content."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from crossemo.digests import stamp_of
from crossemo.dimensions import CLASSES
from crossemo.errors import InputError, unknown
from crossemo.provenance import digest
from crossemo.recogniser.batch import Batch
from crossemo.recogniser.calibration import calibrated
from crossemo.recogniser.heads import ARRAYS, Head, read_head, write_heads
from crossemo.recogniser.usage import ALONE, SPEAKERS
from crossemo.recogniser.variety import MOST_CLIPS, USUAL, spanning, standard_variety
from crossemo.statistics.moments import Moments
from crossemo.tasks import Goal, task_of
from crossemo.tasks.task import Answers

FORMAT_VERSION = 2
CARD = "model.json"
READY = Path(__file__).parents[1] / "ready"
# The normalisation and adaptation that suit a batch of any make-up.
SAFE = ("training", "shares")
# As a share of a typical unseen corpus's.
LEAST_STANDARD_VARIETY = 0.97
CARD_KEYS = {"dimension", "classes", "features", "modes", "corpora", "data", "novelty_limit"}
# These decide the answers, so an edit to them is refused.
SEALED = ("dimension", "classes", "heads", "modes", "novelty_limit", "digests")


@dataclass(frozen=True)
class Voters:
    """The heads that vote on a file alone, and those that vote on an adapted batch."""

    alone: Sequence[Head]
    adapted: Sequence[Head]

    @property
    def goal(self) -> Goal:
        return self.alone[0].goal

    @cached_property
    def moments(self) -> Moments:
        return Moments.pooled([head.moments for head in self.alone])


@dataclass(frozen=True)
class Model:
    card: Mapping[str, Any]
    voters: Voters

    def answers(self, mode: str, values: np.ndarray, speakers: np.ndarray | None) -> Answers:
        """For raw features. Centring would erase the class of a lopsided batch, so there the
        weights for files alone take over."""
        known, how = speakers if mode == SPEAKERS else None, self.card["modes"][mode]
        methods, heads = (how["normalisation"], how["adaptation"]), self.voters.adapted
        if mode == ALONE:
            heads = self.voters.alone
        elif methods != SAFE and self._is_lopsided(values, known):
            safe = self.tells_lopsided_batches and self.voters.goal.classes
            mode, heads, methods = ALONE, self.voters.alone, SAFE if safe else ("training", "none")
        batch = Batch(values, known, *methods)
        return self.voted(mode, [batch.answers(head) for head in heads])

    def voted(self, mode: str, members: Sequence[Answers]) -> Answers:
        goal = self.voters.goal
        factor = self.card["modes"][mode].get("calibration", 1)
        return calibrated(goal, task_of(goal).vote(goal, members), factor)

    @property
    def tells_lopsided_batches(self) -> bool:
        measured = all(head.chosen.get("variety") for head in self.voters.alone)
        return measured and "encoder" in self.card["features"]["definition"]

    def _is_lopsided(self, values: np.ndarray, speakers: np.ndarray | None) -> bool:
        heads = self.voters.alone
        if not self.tells_lopsided_batches:
            usual = self.card["modes"][ALONE].get("standard_variety", 0)
            return variety_of(heads, values) < LEAST_STANDARD_VARIETY * usual
        spans = [
            spanning(one.predictor.outputs(one.moments.normalise(values)), speakers, one.chosen)
            for one in heads
        ]
        return bool(np.mean(spans) < 0.5)


def variety_of(heads: Sequence[Head], values: np.ndarray) -> float:
    features = Moments.of(values).normalise(values[:MOST_CLIPS])
    return float(np.mean([standard_variety(head.predictor.outputs(features)) for head in heads]))


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True)
    voters, goal = model.voters, model.voters.goal
    kinds = {"alone": voters.alone}
    kinds |= {} if voters.adapted is voters.alone else {"adapted": voters.adapted}
    named = {f"{kind}.{n}": head for kind, heads in kinds.items() for n, head in enumerate(heads)}
    # The features have no more digits than this.
    facts = write_heads(folder, named, np.float32)
    card = {
        "format": FORMAT_VERSION,
        "task": task_of(goal).name,
        **goal._asdict(),
        **model.card,
        "digests": {file.name: digest(file.read_bytes()) for file in sorted(folder.iterdir())},
        "heads": {
            kind: [facts[f"{kind}.{n}"] for n in range(len(own))] for kind, own in kinds.items()
        },
    }
    text = json.dumps(card | {"seal": _seal(card)}, indent=2, ensure_ascii=False)
    (folder / CARD).write_text(text + "\n", encoding="utf-8")


def load_model(folder: Path, trust: Collection[str] = ()) -> Model:
    """`ready/NAME` is one of the package's own, unless such a folder is at hand."""
    if folder.parts[:1] == (READY.name,) and not folder.exists():
        names = sorted(f"{READY.name}/{card.parent.name}" for card in READY.glob(f"*/{CARD}"))
        if folder.as_posix().lower() not in names:
            raise InputError(unknown("model", folder.as_posix(), names))
        folder = READY / folder.name.lower()
    if not (folder / CARD).is_file():
        inside = sorted(str(card.parent) for card in folder.glob(f"*/{CARD}"))
        raise InputError(
            f"{folder} is not a model; "
            + (f"choose {' or '.join(inside)}" if inside else f"a model is a folder with a {CARD}")
        )
    files = sorted(map(str, folder.absolute().iterdir()))
    return _read(folder, tuple(trust), tuple((file, str(stamp_of(file))) for file in files))


@lru_cache(maxsize=8)
def _read(folder: Path, trust: tuple[str, ...], stamps: tuple) -> Model:
    """The stamps of its files tell a model that was trained again from the one in memory."""
    try:
        card = json.loads((folder / CARD).read_bytes())
        if card["format"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer crossemo; upgrade to use it")
        if missing := CARD_KEYS - card.keys():
            raise KeyError(min(missing))
        card = _from_format_1(card) if card["format"] == 1 else card
        if card["seal"] != _seal(card):
            raise ValueError(f"{CARD} was edited where it decides the answers")
        for name, known in card["digests"].items():
            if digest((folder / Path(name).name).read_bytes()) != known:
                raise ValueError(f"{name} is not the one that {CARD} describes")
        heads = {
            kind: [read_head(folder, f"{kind}.{n}", facts, trust) for n, facts in enumerate(listed)]
            for kind, listed in card["heads"].items()
        }
        return Model(card, Voters(heads["alone"], heads.get("adapted", heads["alone"])))
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(
            f"the model {folder} is damaged: {type(error).__name__}: {error}"
        ) from None


def _seal(card: Mapping[str, Any]) -> str:
    sealed = [card[key] for key in SEALED] + [card["features"].get("probe")]
    return digest(json.dumps(sealed, sort_keys=True))


def _from_format_1(card: dict[str, Any]) -> dict[str, Any]:
    """It had no seal, but every head repeats the classes, and these had a fixed order."""
    expected = list(CLASSES.get(card["dimension"]) or sorted(card["classes"]))
    heads = {
        kind: [one | {"dimension": card["dimension"]} for one in own]
        for kind, own in card["heads"].items()
    }
    if any(
        one["classes"] != expected for one in [card, *(h for own in heads.values() for h in own)]
    ):
        raise ValueError(f"the classes in {CARD} were edited")
    for one in heads["alone"] if "encoder" in card["features"]["definition"] else ():
        # It measured no variety, but that of such a ridge is known.
        if "sharpness" in one["chosen"] and len(one["class_of_output"]) > 2:
            one["chosen"] = one["chosen"] | {"variety": USUAL}
    card = card | {
        "heads": heads,
        "digests": {ARRAYS: card["arrays_digest"]},
        "scored_on": "unseen corpora",
    }
    return card | {"seal": _seal(card)}
