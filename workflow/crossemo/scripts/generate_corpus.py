"""Synthesises one of the demo's corpora."""

from pathlib import Path
from typing import ClassVar

from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study


class GenerateCorpus(Job):
    place: ClassVar[Place] = "login"
    preload: ClassVar = ("scipy.signal",)

    def run(self, out: Path) -> None:
        from crossemo.demo.speech import generate

        generate(self.title, out)


def plan(study: Study, corpus: str) -> Input:
    return study.add(GenerateCorpus(title=str(study.corpora[corpus].about.fetch))).file()
