"""A final model: a folder of a JSON card and plain arrays. Loading it runs none of its content."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from crossemo.atomic import replacing, write_text
from crossemo.cross_corpus.decisions import Decisions, vote
from crossemo.cross_corpus.heads import Head, head_from
from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.prediction import Target
from crossemo.errors import InputError
from crossemo.provenance import digest
from crossemo.recogniser.modes import ALONE, SPEAKERS

FORMAT_VERSION = 1
CARD, ARRAYS = "model.json", "arrays.safetensors"
CARD_KEYS = {"dimension", "classes", "features", "modes", "corpora", "data", "novelty_limit"}


@dataclass(frozen=True)
class Voters:
    """The heads that vote on a file alone, and those that vote on an adapted batch."""

    alone: Sequence[Head]
    adapted: Sequence[Head]

    def decide(
        self, modes: Mapping[str, Any], mode: str, values: np.ndarray, speakers: np.ndarray | None
    ) -> Decisions:
        how, heads = modes[mode], self.alone if mode == ALONE else self.adapted
        known = speakers if mode == SPEAKERS else None
        target = Target(values, known, how["normalisation"], how["adaptation"])
        return vote([target.decide(head) for head in heads], len(heads[0].classes))

    @cached_property
    def moments(self) -> Moments:
        return Moments.pooled([head.moments for head in self.alone])


@dataclass(frozen=True)
class Model:
    card: Mapping[str, Any]
    voters: Voters


def save_model(model: Model, folder: Path) -> None:
    """The card comes last, so a folder that has one is whole."""
    kinds = {"alone": model.voters.alone, "adapted": model.voters.adapted}
    content = safetensors.numpy.save(
        {f"{kind}.{n}": head.array for kind, heads in kinds.items() for n, head in enumerate(heads)}
    )
    with replacing(folder / ARRAYS) as partial:
        partial.write_bytes(content)
    card = {
        "format": FORMAT_VERSION,
        **model.card,
        "arrays_digest": digest(content),
        "heads": {kind: [head.facts for head in heads] for kind, heads in kinds.items()},
    }
    write_text(folder / CARD, json.dumps(card, indent=2, ensure_ascii=False) + "\n")


def load_model(folder: Path) -> Model:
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
        content = (folder / ARRAYS).read_bytes()
        if digest(content) != card["arrays_digest"]:
            raise ValueError(f"{ARRAYS} is not the one that {CARD} describes")
        arrays = safetensors.numpy.load(content)
        heads = {
            kind: [head_from(facts, arrays[f"{kind}.{n}"]) for n, facts in enumerate(listed)]
            for kind, listed in card["heads"].items()
        }
        return Model(card, Voters(**heads))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"the model {folder} is damaged: {type(error).__name__}: {error}"
        ) from None
