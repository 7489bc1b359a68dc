"""`crossemo predict`: CSV on standard output, and all else on standard error."""

import io
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from crossemo.export import data_kind, write_rows
from crossemo.recogniser.labelling import Prediction, label_files, mode_of
from crossemo.recogniser.model import Model, load_model
from crossemo.recogniser.modes import DESCRIPTIONS
from crossemo.tasks import task_of

MOST_ERRORS_SHOWN = 10


def run_predict(arguments: Namespace) -> int:
    """The exit status."""
    model = load_model(Path(arguments.model), arguments.trust)
    mode, loud = mode_of(model, arguments.adapt, arguments.speaker), not arguments.quiet
    if loud:
        print(summary(model, mode), file=sys.stderr)
    answers = label_files(model, arguments.audio, mode, arguments.speaker, arguments.jobs, loud)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    rows = (vars(one) | {"score": "" if one.error else f"{one.score:.6f}"} for one in answers)
    write_rows(sys.stdout, rows, [field.name for field in fields(Prediction)])
    sys.stdout.flush()
    failed = [f"  {one.file}: {one.error}" for one in answers if one.error]
    if flagged := sum(bool(one.flag) for one in answers):
        print(f"{flagged} of {len(answers)} files are far from the training data", file=sys.stderr)
    if failed:
        heading = f"{len(failed)} of {len(answers)} files got no label; see the column `error`"
        print(heading, *failed[:MOST_ERRORS_SHOWN], sep="\n", file=sys.stderr)
    return 1 if failed else 0


def summary(model: Model, mode: str) -> str:
    card = model.card
    answers, measure = ", ".join(card["classes"]) or "1 to 5", task_of(model.voters.goal).measure
    lines = [f"{card['dimension']} ({answers}), from {', '.join(card['corpora'])}"]
    if card["data"] == data_kind(True):
        lines.append("Trained on synthetic speech: its labels say nothing about people.")
    for name, scored in card["modes"].items():
        value = scored[measure.name]
        score = "no score" if value is None else f"{value:.{measure.decimals}f} {measure.title}"
        used = " (this run)" if name == mode else ""
        lines.append(f"On {card['scored_on']}, {DESCRIPTIONS[name]}: {score}{used}")
    licences = sorted({one["licence"] for one in (card["features"], *card["corpora"].values())})
    return "\n".join([*lines, f"Licences: {'; '.join(licences)}"])
