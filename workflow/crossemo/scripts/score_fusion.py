"""Scores every fusion experiment, and makes the second paper's tables."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crossemo.export import Row, data_kind
from crossemo.fusion.analysis import agreement_rows, corpus_row, descriptor_rows, percent_rows
from crossemo.fusion.joining import for_items, where
from crossemo.fusion.perspectives import PERSPECTIVES, SHUFFLED
from crossemo.fusion.scores import OPTIMISTIC, corrected, system_rows, wide_row
from crossemo.fusion.systems import SYSTEMS
from crossemo.planning.fusion import Fusion, searches
from crossemo.planning.jobs import Input, Job, Spec
from crossemo.planning.study import Study
from crossemo.scripts import (
    assign_folds,
    check_overlap,
    fit_mixture,
    fuse_kernels,
    inspect_audio,
    read_corpus,
    select_features,
)
from crossemo.storage import Columns, read_columns, read_settings
from crossemo.tables import FUSION_TABLES

# The name of a table, what its rows have in common, and the rows.
Part = tuple[str, Row, list[Row]]


class Rated(Spec):
    language: str
    labels: Input
    folds: Input
    audio: Input
    # Each perspective's folder.
    selections: dict[str, Input]


class Fused(Spec):
    protocol: str
    searched: bool
    synthetic: bool
    dimensions: list[str]
    corpora: dict[str, Rated]
    mixtures: list[Input]
    predictions: dict[str, Input]
    passed: Input

    def parts(self) -> Iterator[Part]:
        systems = {name: read_columns(file.path) for name, file in self.predictions.items()}
        for corpus in self.corpora:
            yield from self._of_corpus(corpus, systems)
        files = (file for folder in self.mixtures for file in folder.path.glob("*.parquet"))
        fits = [read_settings(file)["summary"] for file in files]
        yield (
            "fusion_mixtures",
            {},
            sorted(fits, key=lambda fit: (fit["mixture"], fit["corpus"], fit["fold"])),
        )

    def _of_corpus(self, corpus: str, systems: dict[str, Columns]) -> Iterator[Part]:
        given, chosen = self.corpora[corpus], {}
        assigned = read_columns(given.folds.path)
        items, fold = assigned["item"], assigned["fold"]
        truth = read_corpus.read_joined([given.labels], items)
        seconds = for_items(read_columns(given.audio.path, ["item", "seconds"]), items)["seconds"]
        yield (
            "fusion_corpora",
            {"corpus": corpus, "language": given.language},
            [corpus_row(truth, fold, seconds)],
        )
        for perspective, folder in given.selections.items():
            file, keys = (
                folder.path / select_features.SELECTION,
                {"corpus": corpus, "perspective": perspective},
            )
            chosen[perspective] = selection = read_columns(file)
            derived = read_columns(folder.path / select_features.DERIVED)
            yield "fusion_percents", keys, list(percent_rows(selection))
            yield "fusion_agreement", keys, list(agreement_rows(derived, truth))
            if perspective != SHUFFLED:
                descriptors = read_settings(file)["descriptors"]
                yield "fusion_descriptors", keys, list(descriptor_rows(selection, descriptors))
        caveat = OPTIMISTIC["searched" if self.searched else "fixed"] * (
            self.protocol == "published"
        )
        for dimension in self.dimensions:
            keys = {"corpus": corpus, "dimension": dimension}
            predicted = {
                n: for_items(where(one, **keys), items)["prediction"] for n, one in systems.items()
            }
            rows = system_rows(truth[dimension], predicted, truth["group"], fold, caveat)
            percents = {
                n: where(one, dimension=dimension)["percent"].tolist() for n, one in chosen.items()
            }
            yield "fusion", keys, rows
            yield "fusion_systems", keys, [wide_row(rows, percents)]


class ScoreFusion(Job):
    experiments: dict[str, Fused]

    def run(self, out: Path) -> None:
        tables: dict[str, list[Row]] = {table.name: [] for table in FUSION_TABLES}
        for name, fused in self.experiments.items():
            origin = {
                "experiment": name,
                "protocol": fused.protocol,
                "data": data_kind(fused.synthetic),
            }
            earlier = len(tables["fusion"])
            for table, keys, rows in fused.parts():
                tables[table] += [origin | keys | row for row in rows]
            tables["fusion"][earlier:] = corrected(tables["fusion"][earlier:])
        for declared in FUSION_TABLES:
            declared.write(out, tables[declared.name])


def _fused(study: Study, fusion: Fusion) -> Fused:
    corpora = {
        corpus: Rated(
            language=study.corpora[corpus].about.language,
            labels=read_corpus.labels(study, corpus),
            folds=assign_folds.folds(study, fusion, corpus),
            audio=inspect_audio.audio(study, corpus),
            selections={
                p: select_features.plan(study, fusion, corpus, p).file() for p in PERSPECTIVES
            },
        )
        for corpus in fusion.corpora
    }
    return Fused(
        protocol=fusion.settings.protocol,
        searched=searches(fusion),
        synthetic=any(study.corpora[corpus].about.synthetic for corpus in corpora),
        dimensions=list(fusion.settings.dimensions),
        corpora=corpora,
        mixtures=[job.file() for job in fit_mixture.plan_all(study, fusion)],
        predictions={
            s: fuse_kernels.plan(study, fusion, s).file(fuse_kernels.PREDICTIONS) for s in SYSTEMS
        },
        passed=check_overlap.passed(study, fusion.name),
    )


@cache
def plan(study: Study) -> ScoreFusion:
    experiments = {name: _fused(study, fusion) for name, fusion in study.fusion.items()}
    return study.add(ScoreFusion(title="all", experiments=experiments))
