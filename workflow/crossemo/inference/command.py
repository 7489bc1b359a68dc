"""`crossemo predict`: the answers on standard output, and all else on standard error."""

import atexit
import gc
import io
import os
import re
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from crossemo.core.export import data_kind, write_rows
from crossemo.core.wording import counted, printable
from crossemo.errors import InputError
from crossemo.evaluation.tasks import Target, task_of
from crossemo.evaluation.tasks.classes import probability_column
from crossemo.inference.annotations import FORMATS, tiers_of
from crossemo.inference.destinations import check_destination, refuse_foreign, writing
from crossemo.inference.inputs import files_at
from crossemo.inference.labelling import predict
from crossemo.inference.prediction import Prediction
from crossemo.models.recogniser.final import Recogniser
from crossemo.models.recogniser.members import load_members
from crossemo.models.recogniser.usage import ALONE, DESCRIPTIONS

MOST_ERRORS_SHOWN = 10
PLOT_FORMATS = (".png", ".pdf", ".svg")
# The options that the function takes under the same names.
PASSED_ON = "turns adapt speaker examples priors whole assume_speech embeddings jobs trust"
# Any diariser gives some such turns, so they are no failure.
EMPTY_TURNS = ("too_short", "no_speech", "silent")

Writer = Callable[[list[Prediction]], None]


def run_predict(arguments: Namespace) -> int:
    """The exit status."""
    _start_quickly()
    members, plot = load_members(Path(arguments.model), arguments.trust), arguments.plot
    files = [file for place in arguments.audio for file in files_at(place)]
    target = members[0].voters.target
    if plot:
        check_destination(plot, PLOT_FORMATS)
    if arguments.format in FORMATS:
        write = _annotation_writer(files, arguments.format, arguments.output, target)
    elif arguments.output:
        raise InputError("--output is for --format textgrid or eaf; save CSV with `> labels.csv`")
    else:
        write = _csv_writer(target)
    if not arguments.quiet:
        heading = [f"The mean of these {len(members)} models:"] * (len(members) > 1)
        print(*heading, *map(summary, members), sep="\n", file=sys.stderr)
    options = {name: getattr(arguments, name) for name in PASSED_ON.split()}
    answers = predict(
        arguments.model, files, progress=not arguments.quiet, on_answers=write, **options
    )
    if plot:
        from crossemo.inference.timeline import save_timeline

        checks = dict.fromkeys(line for member in members for line in _checks(member, [ALONE]))
        save_timeline(plot, answers, target, "\n".join(checks))
    return _report(answers, len(set(files)))


def _start_quickly() -> None:
    """Together these save a sixth of the time that an encoder needs for one file."""
    # torch then asks Linux for huge pages, and a gigabyte of weights takes far fewer page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # Importing torch makes many objects and little garbage, and none needs collecting at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # On a terminal, the progress bar steps aside. In a log, it would only be repeated.
    if sys.stdout.isatty():
        tqdm.write(text, end="")
    else:
        print(text, end="", flush=True)


def _csv_writer(target: Target) -> Writer:
    columns = ["file", "label", "score", "flag", "error", "start", "end"]
    columns += [*map(probability_column, target.classes), "channel", "speaker"]
    started = False

    def row(answer: Prediction) -> dict[str, Any]:
        cells = vars(answer).copy()
        for name, decimals in {"start": 3, "end": 3, "score": 6}.items():
            cells[name] = None if cells[name] is None else f"{cells[name]:.{decimals}f}"
        return cells | {probability_column(c): answer.probabilities.get(c) for c in target.classes}

    def write(answers: list[Prediction]) -> None:
        nonlocal started
        write_rows(text := io.StringIO(), map(row, answers), columns, header=not started)
        _print(text.getvalue())
        started = True

    return write


def _annotation_writer(files: list[str], kind: str, folder: Path | None, target: Target) -> Writer:
    """Below `folder`, the files lie as their recordings lie below the folder that these share."""
    suffix, as_text = FORMATS[kind]
    if len(files) > 1 and not folder:
        raise InputError(f"a {suffix} file is about one recording; for more, give --output FOLDER")
    paths = [Path(os.path.abspath(file)) for file in files]
    root = os.path.commonpath([path.parent for path in paths])
    destinations = [
        Path(folder or "", path.relative_to(root)).with_suffix(suffix) for path in paths
    ]
    for destination, times in Counter(destinations).items() if folder else ():
        if times > 1:
            raise InputError(
                f"{times} recordings would be written to {destination}; label them apart"
            )
        refuse_foreign(destination)
    destination_of = dict(zip(files, destinations, strict=True))

    def write(answers: list[Prediction]) -> None:
        for file, rows in groupby(answers, lambda answer: answer.file):
            destination = destination_of[file]
            text = as_text(tiers_of(list(rows), target.dimension), Path(file), destination.parent)
            if not folder:
                return _print(text)
            with writing(destination) as partial:
                partial.write_text(text, encoding="utf-8")

    return write


def _report(answers: list[Prediction], files: int) -> int:
    """Say what went wrong, and return the exit status."""
    labelled = {answer.file for answer in answers if not answer.error}
    notes, failed = Counter(f"the flag {answer.flag}" for answer in answers if answer.flag), []
    for answer in answers:
        if answer.file in labelled and (answer.error or "").startswith(EMPTY_TURNS):
            notes["too little speech for a label"] += 1
        elif answer.error:
            failed.append(answer)
    for note, count in notes.items():
        print(f"{count} of {counted(len(answers), 'row')}: {note}", file=sys.stderr)
    if failed:
        count = len({answer.file for answer in failed})
        extent = " or lack some" if any(answer.file in labelled for answer in failed) else ""
        lines = [printable(f"  {row.file}: {row.error}") for row in failed[:MOST_ERRORS_SHOWN]]
        print(f"{count} of {files} files got no label{extent}:", *lines, sep="\n", file=sys.stderr)
    return 1 if failed else 0


def _checks(model: Recogniser, modes: Iterable[str]) -> list[str]:
    """What the model was checked on, and how it did."""
    card, measure = model.card, task_of(model.voters.target).measure
    lines = []
    if card["data"] == data_kind(True):
        lines.append("Trained on synthetic speech: its labels say nothing about people.")
    for corpus, right in card.get("spontaneous_neutral_right", {}).items():
        lines.append(f"On spontaneous speech ({corpus}), {right:.0f} % of neutral files were right")
    if failed := [name for name, check in card.get("checks", {}).items() if not check["passed"]]:
        lines.append(f"It fails {len(failed)} of the {len(card['checks'])} checks on its card")
    priors = " with --priors equal" * ("priors" in card)
    for name in modes:
        value = card["modes"][name][measure.name]
        score = "no score" if value is None else f"{value:.{measure.decimals}f} {measure.title}"
        lines.append(f"On {card['scored_on']}, {DESCRIPTIONS[name]}: {score}{priors}")
    return lines


def summary(model: Recogniser) -> str:
    card = model.card
    answers = ", ".join(card["classes"]) or "1 to 5"
    sources = (card["features"], *card["corpora"].values())
    names = {re.sub(r" \(https?:\S+\)|\n.*", "", source["licence"]) for source in sources}
    title = f"{card['dimension']} ({answers}), from {', '.join(card['corpora'])}"
    licences = f"Licences, in full in the model's card: {'; '.join(sorted(names))}"
    if priors := card.get("priors"):
        usual = max(priors, key=priors.get)
        title += f"\nBy default it takes {100 * priors[usual]:.0f} % of speech to be {usual}"
    return "\n".join([title, *_checks(model, card["modes"]), licences])
