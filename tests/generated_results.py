"""A results folder with invented predictions, taken through the real scoring and report scripts."""

import json
import runpy
import zlib
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crossemo.audit.inspection import _NOTHING as NOTHING_HEARD
from crossemo.config import validate
from crossemo.corpora.sources import describe
from crossemo.dimensions import CLASSES, class_column
from crossemo.export import read_csv
from crossemo.planning.plan import CorpusPlan, Plan
from crossemo.planning.report import FIGURE_TABLES, SCORE_TABLES, figure_names, report_specs
from crossemo.provenance import SCRIPTS
from crossemo.storage import write_columns

EMOTIONS = {"anger": (1, 0), "happiness": (1, 1), "neutral": (0, 1), "sadness": (0, 0)}


def even_skill(experiment, dimension, percent, train, test):
    return 0.75


@dataclass
class Study:
    """`corpora` has each corpus's number of speakers; `skill` the chance of a right answer."""

    folder: Path
    corpora: dict
    experiments: dict = field(default_factory=lambda: {"paper": {}})
    skill: object = even_skill
    takes: int = 6
    prefix: str = ""
    # (corpus, row) -> (corpus, row) whose recording it shares.
    copies: dict = field(default_factory=dict)
    unusable: frozenset = frozenset()

    def __post_init__(self):
        corpora = {
            name: {"sheet": f"{name}.csv", "citation": f"{self.prefix}Makers"}
            for name in self.corpora
        }
        experiments = {
            name: {"corpora": sorted(corpora)} | one for name, one in self.experiments.items()
        }
        config = validate({"corpora": corpora, "experiments": experiments})
        sizes = {
            "items": 0,
            "speakers": 0,
            "groups": 0,
            "seconds": 0,
            "longest_seconds": 0,
            "shards": 1,
        }
        planned = {name: CorpusPlan(fetched=None, synthetic=False, **sizes) for name in corpora}
        self.plan = Plan(config=config, corpora=planned, audio_check="")
        described = {name: describe(name, one) for name, one in config.corpora.items()}
        self.specs = json.loads(json.dumps(report_specs(self.plan, described, {}), sort_keys=True))
        self.labels = {name: self._labels(name) for name in sorted(self.corpora)}

    def score(self):
        with chdir(self.folder):
            spec, files = self.specs["tables/scores"], self._write_corpora()
            for file in map(Path, spec["predictions"]):
                write_columns(file, self._predictions(*file.parts[-3:-1], file.stem))
            for file in map(Path, spec["rankings"]):
                write_columns(file, *self._ranking(file.parent.name, file.stem))
            run("score_pairs", spec=spec, tables=tables(SCORE_TABLES), **files)
            corpus_tables = tables(["corpora", "published_corpora"])
            run(
                "describe_corpora", spec=self.specs["tables/corpora"], tables=corpus_tables, **files
            )
        return self

    def draw(self):
        with chdir(self.folder):
            for name in figure_names(self.plan):
                experiment, _, figure = name.partition("/")
                files = [Path(f"results/figures/{name}.svg")]
                if figure:
                    sources = tables(FIGURE_TABLES[figure])
                    run(
                        "plot_figure",
                        experiment=experiment,
                        figure=figure,
                        tables=sources,
                        files=files,
                    )
                else:
                    run("plot_experiments", table=tables([name])[0], files=files)
        return self

    def report(self):
        results = self.folder / "results"
        made = sorted(results.glob("tables/*.csv"))
        page, figures = results / "report.html", sorted(results.glob("figures/**/*.svg"))
        run("write_latex", tables=made, files=[table.with_suffix(".tex") for table in made])
        run(
            "write_report",
            spec=self.specs["report"],
            tables=made,
            figures=figures,
            page=page,
            summary=results / "summary.txt",
        )
        return page

    def rows(self, table, **wanted):
        rows = read_csv(self.folder / tables([table])[0])[1]
        return [row for row in rows if wanted.items() <= row.items()]

    def _labels(self, corpus):
        speakers = np.repeat(range(self.corpora[corpus]), len(EMOTIONS) * self.takes)
        emotions = list(EMOTIONS) * (len(speakers) // len(EMOTIONS))
        names = [f"{self.prefix}{speaker:03}" for speaker in speakers]
        return {
            "item": [f"{self.prefix}{row:05}.wav" for row in range(len(speakers))],
            "speaker": names,
            "group": names,
            "sex": [("female", "male")[speaker % 2] for speaker in speakers],
            "emotion": emotions,
        } | {
            class_column(dimension): [classes[EMOTIONS[emotion][place]] for emotion in emotions]
            for place, (dimension, classes) in enumerate(CLASSES.items())
        }

    def _write_corpora(self):
        files = {"labels": [], "audio": []}
        for corpus, labels in self.labels.items():
            rows = [
                NOTHING_HEARD
                | {"item": item, "seconds": 3.0, "sample_rate": 16000}
                | {
                    "spans": json.dumps(
                        [[str(self.copies.get((corpus, row), (corpus, row))), 0, 3]]
                    )
                }
                | {"problem": "silent" if (corpus, row) in self.unusable else None}
                for row, item in enumerate(labels["item"])
            ]
            audio = {name: [row[name] for row in rows] for name in rows[0]}
            for kind, columns in (("labels", labels), ("audio", audio)):
                files[kind].append(Path(f"results/work/{kind}/{corpus}.parquet"))
                write_columns(files[kind][-1], columns)
        return files

    def _predictions(self, experiment, train, test):
        settings, labels = self.plan.cross_corpus[experiment], self.labels[test]
        random = np.random.default_rng(zlib.crc32(f"{experiment}/{train}/{test}".encode()))
        # In another order than the labels, so that a join by position would show.
        rows = [
            row
            for row in random.permutation(len(labels["item"]))
            if (test, row) not in self.unusable
        ]
        columns = {"item": [], "dimension": [], "percent": [], "label": []}
        for dimension in settings.dimensions:
            names, truth = np.unique(labels[class_column(dimension)], return_inverse=True)
            for percent in settings.percents:
                wrong = random.random(len(truth)) >= self.skill(
                    experiment, dimension, percent, train, test
                )
                columns["item"] += [labels["item"][row] for row in rows]
                columns["dimension"] += [dimension] * len(rows)
                columns["percent"] += [percent] * len(rows)
                columns["label"] += names[(truth + wrong) % len(names)][rows].tolist()
        return columns

    def _ranking(self, experiment, corpus):
        labels = self.labels[corpus]
        dimensions = [
            one for one in self.plan.cross_corpus[experiment].dimensions if one in CLASSES
        ]
        count = len(labels["item"])
        columns = {
            "dimension": np.repeat(dimensions, count).tolist(),
            "item": labels["item"] * len(dimensions),
            "label": [label for one in dimensions for label in labels[class_column(one)]],
            "distance": np.tile(np.arange(count, dtype=float), len(dimensions)),
        }
        distance = 10.0 + list(self.labels).index(corpus)
        summary = {
            "negative": count // 2,
            "positive": count // 2,
            "distance": distance,
            "noise_distance": 4.0,
        }
        return columns, dict.fromkeys(dimensions, summary)


def tables(names):
    return [Path(f"results/tables/{name}.csv") for name in names]


def run(script, **arguments):
    runpy.run_path(str(SCRIPTS / f"{script}.py"))["main"](**arguments)
