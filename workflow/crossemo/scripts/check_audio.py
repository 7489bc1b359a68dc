"""Stops a run on unusable audio. Training and scoring wait for it."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.errors import InputError
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.results import REFUSAL
from crossemo.planning.study import Study
from crossemo.scripts import examine_corpora


class CheckAudio(Job):
    audit: Input
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        if (refusal := self.audit.path / REFUSAL).exists():
            raise InputError(refusal.read_text(encoding="utf-8"))


@cache
def passed(study: Study) -> Input:
    return study.add(CheckAudio(title="all", audit=examine_corpora.plan_early(study).file())).file()
