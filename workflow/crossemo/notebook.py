"""`crossemo.Results`: a study's public files as data frames, already joined."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from crossemo.core.digests import FileFacts
from crossemo.core.dimensions import CLASSES, class_column, public_column, rating_column
from crossemo.core.storage import read_frame, read_settings
from crossemo.core.wording import unknown
from crossemo.errors import InputError
from crossemo.evaluation.statistics.moments import Moments
from crossemo.models.dataset import Dataset, Labels
from crossemo.pipeline.running.results import MANIFEST
from crossemo.pipeline.running.results import Results as Published


class Results:
    """Reads the files that the last run published. A name that is left out means all of them."""

    def __init__(self, folder: str | os.PathLike[str] = "results") -> None:
        self.folder = Path(folder)
        self._names = sorted(Published(self.folder, FileFacts()).manifest)
        if not self._names:
            raise InputError(f"{folder} has no {MANIFEST}, so it holds no study's results")

    def table(self, name: str) -> pd.DataFrame:
        """One of `tables/`, such as `pairs` or `fusion/scores`."""
        tables = [n[len("tables/") : -len(".csv")] for n in self._names if n.endswith(".csv")]
        if name not in tables:
            raise InputError(unknown("table", name, tables))
        return pd.read_csv(self.folder / "tables" / f"{name}.csv")

    def labels(self, corpus: str | None = None) -> pd.DataFrame:
        """A row for each item, with its `corpus`."""
        return pd.concat(self._frames("labels", corpus=corpus), ignore_index=True)

    def features(self, features: str, corpus: str | None = None) -> pd.DataFrame:
        """Each usable item's labels, and then its raw features."""
        values = pd.concat(self._frames("features", features=features, corpus=corpus))
        values = values.drop(columns="features")
        return self.labels(corpus).merge(values, on=["corpus", "item"], suffixes=("", "_feature"))

    def predictions(
        self,
        experiment: str | None = None,
        train: str | None = None,
        test: str | None = None,
        variants: bool = False,
    ) -> pd.DataFrame:
        """The rows that are scored, each with its `prediction`, its `truth` and its labels.

        With `variants`, they are those of conditions, shots and layers instead.
        """
        wanted, parts = {"experiment": experiment, "train": train, "test": test}, []
        for frame in self._frames("predictions", **wanted, **{"variant": None} if variants else {}):
            labels = self.labels(frame["test"].iloc[0]).drop(columns="corpus")
            classes_of = frame.attrs["classes"]
            frame = frame[~frame["heard"]].drop(columns="heard").merge(labels, on="item")
            for dimension, rows in frame.groupby("dimension", sort=False):
                classes = classes_of[dimension]
                column = (class_column if classes else rating_column)(str(dimension))
                truth = rows[public_column(column)]
                rows = rows.assign(truth=truth).rename(columns={"label": "prediction"})
                parts.append(rows[truth.isin(classes) if classes else truth.notna()])
        return pd.concat(parts, ignore_index=True)

    def dataset(self, features: str, column: str, corpora: list[str]) -> Dataset:
        """As a model is given it, normalised by corpus."""
        frames = [self.features(features, corpus) for corpus in corpora]
        width = frames[0].shape[1] - self.labels(corpora[0]).shape[1]
        raw = [frame.iloc[:, -width:].to_numpy(np.float32) for frame in frames]
        items = pd.concat(frame.iloc[:, :-width] for frame in frames)
        if column not in items:
            raise InputError(unknown("column", column, items.columns))
        known = items[column].notna().to_numpy()
        if pd.api.types.is_numeric_dtype(labels := items[column][known]):
            target = Labels(labels.to_numpy(float), labels.to_numpy(float)[:, None])
        else:
            classes = CLASSES.get(column.removesuffix("_class"))
            ideal = pd.get_dummies(pd.Categorical(labels, classes)).to_numpy(float)
            target = Labels(ideal.argmax(axis=1).astype(float), ideal)
        return Dataset.of(
            np.concatenate([Moments.of(values).normalise(values) for values in raw])[known],
            corpora=pd.factorize(items["corpus"])[0][known],
            speakers=items["speaker"].to_numpy()[known],
            groups=items["group"].to_numpy()[known],
            targets=(target,),
        )

    def _frames(self, folder: str, **wanted: str | None) -> Iterator[pd.DataFrame]:
        """The parts of each file's path lead its columns."""
        paths = [Path(name) for name in self._names if name.startswith(f"{folder}/")]
        found = {
            path: dict(zip(wanted, path.with_suffix("").parts[1:], strict=True))
            for path in paths
            if len(path.parts) == 1 + len(wanted)
        }
        if not found:
            layout = "/".join([folder, *(f"{{{key}}}" for key in wanted)])
            raise InputError(f"{self.folder} has no {layout}.parquet yet")
        for key, value in wanted.items():
            if value is not None and value not in (
                known := {names[key] for names in found.values()}
            ):
                raise InputError(unknown(key, value, sorted(known)))
            found = {path: names for path, names in found.items() if value in (None, names[key])}
        for path, names in found.items():
            frame = read_frame(self.folder / path)
            frame = pd.concat([pd.DataFrame(names, frame.index), frame], axis=1)
            frame.attrs = {"classes": read_settings(self.folder / path).get("classes")}
            yield frame
