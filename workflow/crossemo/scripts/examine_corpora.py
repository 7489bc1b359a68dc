"""The audit: once before anything is trained, and once more with the scores."""

from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any

from crossemo.corpora.remarks import Remark
from crossemo.export import read_csv
from crossemo.planning.jobs import Input, Job, Needs, Spec
from crossemo.planning.results import AUDIT_SUMMARY, REFUSAL
from crossemo.planning.study import Study
from crossemo.scoring.systems import EXTERNAL
from crossemo.scripts import inspect_audio, read_corpus
from crossemo.storage import read_columns
from crossemo.tables.audit import AUDIT, LEFT_OUT
from crossemo.tables.scores import PAIRS
from crossemo.tasks import CLASSIFICATION


class Examined(Spec):
    audio: Input
    labels: Input
    facts: Input


class ExamineCorpora(Job):
    corpora: dict[str, Examined]
    # What `audit.examination` must know of the study.
    study: dict[str, Any]
    trained: bool
    pairs: Input | None
    results: Path

    def run(self, out: Path) -> None:
        from crossemo.audit.examination import examine
        from crossemo.audit.findings import UNUSABLE
        from crossemo.audit.summary import list_unusable, summarise
        from crossemo.audit.tables import write_tables

        own = self.corpora.items()
        rows = read_csv(self.pairs.path)[1] if self.pairs else []
        pairs = [row for row in rows if row.get("ua") and row["training"] != EXTERNAL]
        audit = examine(
            self.study,
            {name: read_columns(one.audio.path) for name, one in own},
            {name: read_columns(one.labels.path) for name, one in own},
            {
                n: [Remark(*r) for r in read_corpus.read_facts(one.facts)["remarks"]]
                for n, one in own
            },
            pairs if self.trained else None,
        )
        write_tables(audit, out / AUDIT.file, out / LEFT_OUT.file)
        summary = f"{summarise(audit)}\nThe findings are in {self.results}/tables/{AUDIT.file}.\n"
        if audit.of_kind(UNUSABLE) and not audit.leave_out:
            (out / REFUSAL).write_text(list_unusable(audit), encoding="utf-8")
            summary = f"{list_unusable(audit)}\n\n{summary}"
        (out / AUDIT_SUMMARY).write_text(summary, encoding="utf-8")

    def needs(self, study: Study) -> Needs:
        items = sum(corpus.items for corpus in study.corpora.values())
        return Needs(0.01 * items, 2e-4 * items)


@cache
def plan_early(study: Study) -> ExamineCorpora:
    corpora = study.corpora
    experiments = [
        {
            "corpora": one.corpora,
            # Ratings have no classes, and fusion has no shares of items.
            "dimensions": one.settings.dimensions
            * (getattr(one.settings, "task", "") == CLASSIFICATION.name),
            "percents": one.settings.percents,
        }
        for one in study.experiments
    ]
    about = {
        "unusable": study.config.unusable,
        "synthetic": [name for name, one in study.corpora.items() if one.about.synthetic],
        "kin": [(a, b) for a, b in permutations(corpora, 2) if corpora[a].may_be_kin(corpora[b])],
        "distinct": {name: corpus.settings.distinct for name, corpus in corpora.items()},
        "experiments": experiments or [{"corpora": list(study.corpora), "dimensions": []}],
    }
    examined = {
        name: Examined(
            audio=inspect_audio.plan(study, name).file(inspect_audio.AUDIO),
            labels=read_corpus.labels(study, name),
            facts=read_corpus.facts(study, name),
        )
        for name in study.corpora
    }
    return study.add(
        ExamineCorpora(
            title="early",
            corpora=examined,
            study=about,
            trained=False,
            pairs=None,
            results=study.results,
        )
    )


def plan(study: Study, scores: Job | None, passed: Input) -> ExamineCorpora:
    pairs = scores and scores.file(PAIRS.file)
    update = {"title": "whole", "trained": True, "pairs": pairs, "after": [passed]}
    return study.add(plan_early(study).model_copy(update=update))
