"""Stops a fusion experiment in which a held-out speaker or recording would be heard in training."""

import json
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.fusion.checks import check_apart
from crossemo.planning.fusion import check_fusion, kin_of
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import check_audio, find_copies, read_corpus
from crossemo.storage import read_columns


class CheckOverlap(Job):
    speakers: dict[str, Input]
    copies: Input
    kin: list[tuple[str, str]]
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        who = {name: read_columns(file.path) for name, file in self.speakers.items()}
        check_apart(who, self.kin, json.loads(self.copies.path.read_bytes()))


@cache
def passed(study: Study, experiment: str) -> Input:
    check_fusion(study, fusion := study.fusion[experiment])
    job = CheckOverlap(
        title="corpora",
        speakers={name: read_corpus.speakers(study, name) for name in fusion.corpora},
        copies=find_copies.copies(study, fusion.features, *fusion.corpora),
        kin=kin_of(study, fusion),
        after=[check_audio.passed(study)],
    )
    return study.add(job).file()
