"""The jobs of rules/report.smk."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from crossemo.core.provenance import LIBRARY
from crossemo.models.recogniser.usage import SPEAKERS
from crossemo.pipeline.planning.about import about_study
from crossemo.pipeline.planning.jobs import Job, Needs
from crossemo.pipeline.planning.stages.audit import checks
from crossemo.pipeline.planning.stages.corpora import inspect_audio, list_labels, read_corpus
from crossemo.pipeline.planning.stages.final_model import build_model
from crossemo.pipeline.planning.stages.pair_scores import score_pairs
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.report.figures import FIGURES, FORMATS, LABELS, drawn_for
from crossemo.report.tables.paper import PUBLISHED
from crossemo.studies.cross_corpus.final_model import recipes

FACTS = ("language", "style", "synthetic", "speakers_known")


def describe_corpora(study: Study) -> Job:
    about = {name: corpus.about for name, corpus in study.corpora.items()}
    return study.add(
        "describe_corpora",
        {},
        inputs={
            "labels": [list_labels(study, name) for name in about],
            "inspection": [inspect_audio(study, name) for name in about],
            "passed": checks(study),
        },
        params={"corpora": {name: {f: getattr(about[name], f) for f in FACTS} for name in about}},
        uses=sorted(PUBLISHED.glob("*.csv")),
    )


def plot_figures(study: Study, tables: Mapping[str, Job]) -> Iterator[tuple[Job, list[str]]]:
    """A job for each experiment and one for the whole study, with their files below figures/."""
    subjects = [(experiment.name, experiment.settings) for experiment in study.experiments]
    subjects.append(("", [experiment.settings for experiment in study.cross_corpus.values()]))
    for name, settings in subjects:
        if figures := drawn_for(settings):
            takes = {table for figure in figures for table in FIGURES[figure].takes}
            corpora = settings.corpora if name and LABELS in takes else []
            job = study.add(
                "plot_figures",
                {"subject": name or "all"},
                inputs=_tables(tables[table] for table in sorted(takes & tables.keys()))
                | {"labels": [list_labels(study, corpus) for corpus in corpora]},
                params={"experiment": name, "figures": figures, "corpora": corpora},
                needs=Needs(seconds=0.6 * len(figures), disk_mb=0.3 * len(figures)),
                uses=[FIGURES[figure].function.partition(":")[0] for figure in figures],
            )
            yield job, [str(Path(name, f"{f}.{ending}")) for f in figures for ending in FORMATS]


def write_report(study: Study, tables: Mapping[str, Job], figures: Mapping[str, Job]) -> Job:
    drawn = list(dict.fromkeys(figures.values()))
    carded = [
        name for name, experiment in study.cross_corpus.items() if _uses_speaker_ids(experiment)
    ]
    return study.add(
        "write_report",
        {},
        inputs=_tables(tables.values())
        | {
            "figures": drawn,
            "accounts": [score_pairs(study)] if study.cross_corpus else [],
            "models": [build_model(study, study.cross_corpus[name]) for name in carded],
            "corpora": [read_corpus(study, name) for name in study.corpora],
        },
        params={
            "about": about_study(study),
            "corpora": list(study.corpora),
            "carded": carded,
            "subjects": [job.params["experiment"] for job in drawn],
        },
        uses=sorted((LIBRARY / "report" / "templates").rglob("[!.]*.*")),
    )


def _uses_speaker_ids(experiment: Experiment) -> bool:
    """Then its final model's card says what it scores without them."""
    return experiment.settings.is_trained and SPEAKERS in recipes(experiment.settings, 1, 0)


def _tables(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """By the name of the folder that holds their tables."""
    distinct = list(dict.fromkeys(jobs))
    audits = [job for job in distinct if job.rule == "examine_corpora"]
    return {"findings": audits, "tables": [job for job in distinct if job not in audits]}
