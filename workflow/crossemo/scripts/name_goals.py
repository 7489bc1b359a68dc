"""Checks an experiment's labels, and names its classes. The planner does too, where it can."""

import json
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.cross_corpus.goals import goals_of
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.errors import InputError
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import read_corpus
from crossemo.tasks import Goal

GOALS = "goals.json"


class NameGoals(Job):
    settings: CrossCorpusSettings
    labels: dict[str, list[Input]]
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        labels = {name: read_corpus.read_joined(tables) for name, tables in self.labels.items()}
        try:
            (out / GOALS).write_text(json.dumps(goals_of(self.settings, labels)))
        except InputError as error:
            raise InputError(f"experiment {self.title!r}: {error}") from None


@cache
def goals(study: Study, experiment: str) -> Input:
    settings, corpora = (
        study.cross_corpus[experiment].settings,
        study.cross_corpus[experiment].corpora,
    )
    normalisation = settings.methods.get("normalisation")
    for name in corpora:
        if (
            normalisation
            and normalisation.needs_speakers
            and not study.corpora[name].about.speakers_known
        ):
            raise InputError(
                f"corpus {name!r} has no speaker ids, which"
                f" `normalisation: {normalisation.name}` needs"
            )
    known = {name: one.columns for name in corpora if (one := study.corpora[name].listing)}
    content = json.dumps(goals_of(settings, known)) if len(known) == len(corpora) else None
    labels = {
        name: [
            read_corpus.labels(study, name),
            *read_corpus.columns(study, name, settings.columns(name)),
        ]
        for name in corpora
    }
    return study.add(NameGoals(title=experiment, settings=settings, labels=labels)).file(
        GOALS, content
    )


def read_goals(file: Input) -> list[Goal]:
    return [Goal(name, tuple(classes)) for name, classes in json.loads(file.path.read_bytes())]
