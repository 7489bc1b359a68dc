"""Downloads a corpus from its makers. It is known by its source, so a dry run plans beyond it."""

import json
from pathlib import Path
from typing import ClassVar

from crossemo.digests import FileFacts
from crossemo.planning.corpora import DOWNLOADS, RECEIPT, receipt_of
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.provenance import digest


class DownloadCorpus(Job):
    source: str
    # Compute nodes are often offline.
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        from crossemo.corpora.download import download

        download(self.title, out)
        receipt = {"source": self.source, "content": FileFacts(out / RECEIPT).digest(out)}
        (out / RECEIPT).write_text(json.dumps(receipt))

    @classmethod
    def home(cls, results: Path) -> Path:
        return DOWNLOADS

    def settle(self, results: Path) -> None:
        """Users may name its folder as a `path`, so a receipt and not its name says what it is."""
        self._upstream, self._folder = [], DOWNLOADS / self.title

    def is_done(self) -> bool:
        return receipt_of(self.folder).get("source") == self.source


def plan(study: Study, corpus: str) -> Input:
    about = study.corpora[corpus].about
    job = study.add(DownloadCorpus(title=str(about.fetch), source=about.source))
    return job.file(content=digest(job.title + job.source))
