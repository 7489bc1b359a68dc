"""The one path by which every protocol predicts a test corpus. It is given no labels."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from crossemo.cross_corpus.fits import Fits
from crossemo.methods.records import Step
from crossemo.recogniser.batch import Batch
from crossemo.scoring.cells import Block, Predictions
from crossemo.storage import Columns, read_frame, read_settings, write_frame
from crossemo.tasks import Goal, task_of

KEYS = ["dimension", "percent", "seed"]


@dataclass(frozen=True)
class TestCorpus:
    """`roster` and `tested` are in the order of the batch's rows."""

    name: str
    batch: Batch
    roster: Columns
    tested: np.ndarray
    # By its own item, the corpora and items that hold the same audio.
    twins: Mapping[str, Collection[tuple[str, str]]] = field(default_factory=dict)
    # The corpora in which a speaker's id means the same person as here.
    kin: Collection[str] = ()

    def predict(self, fits: Fits) -> Predictions:
        trained, parts = fits.roster(), defaultdict(list)
        steps: dict[tuple[Goal, int, int], dict[Step, None]] = defaultdict(dict)
        heard, familiar = {}, set()
        for seed, split, percent, head in fits:
            rows = trained.get(f"tested {split}", self.tested)
            if split not in heard:
                known = {name: one[trained[f"heard {split}"]] for name, one in trained.items()}
                heard[split] = self._heard(known)
                speakers = known["speaker"][np.isin(known["corpus"], [self.name, *self.kin])]
                familiar |= set(speakers) & set(self.roster["speaker"][rows])
            answers = {
                "item": self.roster["item"],
                **self.batch.answers(head),
                "heard": heard[split],
            }
            parts[head.goal, percent, seed].append({n: one[rows] for n, one in answers.items()})
            normalisation, adaptation = self.batch.steps
            steps[head.goal, percent, seed] |= dict.fromkeys(
                [normalisation, *head.steps, adaptation]
            )
        blocks = [Block(*key, _by_item(folds), tuple(steps[key])) for key, folds in parts.items()]
        return Predictions(blocks, sorted(familiar))

    def _heard(self, known: Columns) -> np.ndarray:
        """The rows whose audio is also in the training data."""
        items = set(zip(known["corpus"], known["item"], strict=True)) if self.twins else set()
        leaked = [item for item, twins in self.twins.items() if not items.isdisjoint(twins)]
        return np.asarray(pd.Index(self.roster["item"]).isin(leaked))


def vote(members: Sequence[Predictions]) -> Predictions:
    """A vote of one is that one."""
    blocks = []
    for cast in zip(*(member.blocks for member in members), strict=True):
        first, answers = cast[0], [block.answers for block in cast]
        voted = task_of(first.goal).vote(first.goal, answers)
        heard = np.any([one["heard"] for one in answers], axis=0)
        steps = tuple(dict.fromkeys(step for block in cast for step in block.steps))
        together = {"item": first.answers["item"], **voted, "heard": heard}
        blocks.append(first._replace(answers=together, steps=steps))
    return Predictions(blocks, sorted({one for member in members for one in member.familiar}))


def write_predictions(path: Path, predictions: Predictions) -> None:
    blocks, frames = predictions.blocks, []
    for block in blocks:
        keys = dict(zip(KEYS, (block.goal.dimension, block.percent, block.seed), strict=True))
        frames.append(pd.DataFrame({"item": block.answers["item"], **keys} | block.answers))
    about = {
        "classes": {block.goal.dimension: block.goal.classes for block in blocks},
        "steps": [block.steps for block in blocks],
        "speakers_in_training": predictions.familiar,
    }
    write_frame(path, pd.concat(frames, ignore_index=True), about)


def read_predictions(path: Path) -> Predictions:
    about, blocks = read_settings(path), []
    parts = read_frame(path).groupby(KEYS, sort=False)
    for ((dimension, percent, seed), part), steps in zip(parts, about["steps"], strict=True):
        goal = Goal(dimension, tuple(about["classes"][dimension]))
        answers = {name: part[name].to_numpy() for name in part if name not in KEYS}
        blocks.append(Block(goal, percent, seed, answers, tuple(Step(*one) for one in steps)))
    return Predictions(blocks, about["speakers_in_training"])


def _by_item(folds: Iterable[Columns]) -> Columns:
    first, *_ = folds = list(folds)
    joined = {name: np.concatenate([fold[name] for fold in folds]) for name in first}
    order = np.argsort(joined["item"], kind="stable")
    return {name: column[order] for name, column in joined.items()}
