"""A final model: a folder of a JSON card and plain arrays. Loading it runs none of its content."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from crossemo.dimensions import CLASSES
from crossemo.errors import InputError
from crossemo.provenance import digest
from crossemo.recogniser.batch import Batch
from crossemo.recogniser.heads import ARRAYS, Head, read_head, write_heads
from crossemo.recogniser.modes import ALONE, SPEAKERS
from crossemo.statistics.moments import Moments
from crossemo.tasks import Goal, task_of
from crossemo.tasks.task import Answers

FORMAT_VERSION = 2
CARD = "model.json"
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

    def answers(
        self, modes: Mapping[str, Any], mode: str, values: np.ndarray, speakers: np.ndarray | None
    ) -> Answers:
        how, heads = modes[mode], self.alone if mode == ALONE else self.adapted
        known = speakers if mode == SPEAKERS else None
        batch = Batch(values, known, how["normalisation"], how["adaptation"])
        return task_of(self.goal).vote(self.goal, [batch.answers(head) for head in heads])

    @cached_property
    def moments(self) -> Moments:
        return Moments.pooled([head.moments for head in self.alone])


@dataclass(frozen=True)
class Model:
    card: Mapping[str, Any]
    voters: Voters


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True)
    kinds, goal = {"alone": model.voters.alone, "adapted": model.voters.adapted}, model.voters.goal
    named = {f"{kind}.{n}": head for kind, heads in kinds.items() for n, head in enumerate(heads)}
    facts = write_heads(folder, named)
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
    if not (folder / CARD).is_file():
        inside = sorted(str(card.parent) for card in folder.glob(f"*/{CARD}"))
        raise InputError(
            f"{folder} is not a model; "
            + (f"choose {' or '.join(inside)}" if inside else f"a model is a folder with a {CARD}")
        )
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
        return Model(card, Voters(**heads))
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
    card = card | {
        "heads": heads,
        "digests": {ARRAYS: card["arrays_digest"]},
        "scored_on": "unseen corpora",
    }
    return card | {"seal": _seal(card)}
