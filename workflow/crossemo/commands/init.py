"""`crossemo init`: writes a first config, with questions in its comments."""

import argparse
import os
import re
import shlex
import textwrap
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import yaml

from crossemo.config import RESERVED_CORPUS_NAMES
from crossemo.corpora.loading import LoadedCorpus
from crossemo.cross_corpus.splits import part_named
from crossemo.dimensions import RATINGS
from crossemo.drafting.corpora import drafts_of
from crossemo.drafting.draft import Draft
from crossemo.drafting.experiments import experiments_for
from crossemo.errors import InputError
from crossemo.terminal import print_any_name
from crossemo.wording import counted, printable, some_of

COLUMNS, ASK = 100, "CHECK:"
# A corpus is named after its folder where its own name says nothing.
PLAIN_NAMES = {"labels", "metadata", "annotations", "data", "db", "audio", "wav", "wavs", "clips"}
LARGE = 2000
HEAD = """\
# Written by `crossemo init`. Read each line that says CHECK, and then run:
#
#     crossemo run audit --configfile {file}    # checks the audio and labels
#     crossemo run --configfile {file}          # runs the study
#
# Paths start at the folder in which you run it.
"""
MORE_EXPERIMENTS = """\
  # The first paper's whole protocol, and the strongest recogniser, which needs the encoders:
  # paper: {study: cross_corpus}
  # best: {preset: best}
"""
TAIL = """
# Audio that cannot be used is left out and counted. With `stop`, it ends the run.
unusable: leave_out
"""


def run_init(arguments: argparse.Namespace) -> int:
    if os.path.lexists(output := arguments.output):
        raise InputError(f"{output} exists already; remove it, or name another file with --output")
    drafts: dict[str, Draft] = {}
    for path, draft in drafts_of(arguments.paths):
        drafts[_name_for(path, draft, drafts)] = draft
    if not any(draft.loaded for draft in drafts.values()):
        raise InputError("\n".join(f"corpus {name!r}: {one.fault}" for name, one in drafts.items()))
    experiments, file = experiments_for(drafts), shlex.quote(str(output))
    lines = [HEAD.format(file=printable(file)), "corpora:"]
    lines += [line for name, draft in drafts.items() for line in _corpus(name, draft)]
    text = (
        "\n".join(
            [*lines, *_experiments(experiments, sum(bool(one.loaded) for one in drafts.values()))]
        )
        + TAIL
    )
    try:
        with open(output, "x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}") from None
    print_any_name()
    for name, draft in drafts.items():
        print(f"{name}: {printable(_described(draft))}")
    asked = len(re.findall(rf"^ *# {ASK}", text, re.MULTILINE))
    print(
        f"\nWrote {output}"
        + f", with {counted(asked, 'question')} marked {ASK[:-1]}" * bool(asked),
        end=".\n",
    )
    print(f"Next: crossemo run {'audit ' * (not experiments)}--configfile {file}")
    return 0


def _name_for(path: str, draft: Draft, taken: Collection[str]) -> str:
    *folders, last = os.path.abspath(path).split(os.sep)
    parts = [*folders, last if os.path.isdir(path) else os.path.splitext(last)[0]]
    telling = [one for one in parts[-3:] if one.lower() not in PLAIN_NAMES and not part_named(one)]
    name = re.sub(r"\W+", "_", draft.keys.get("recipe") or "".join(telling[-1:])).strip("_")
    name = stem = name.lower()[:40] or "corpus"
    for number in range(2, len(taken) + 3):
        name = f"{stem}_{number}" if name in (*taken, *RESERVED_CORPUS_NAMES) else name
    return name


def _described(draft: Draft) -> str:
    if not draft.loaded:
        return f"left out, since it cannot be read yet: {draft.fault}"
    labels = draft.loaded.labels
    unknown = draft.settings.columns.get("speaker") == [] or labels["speaker"] == labels["item"]
    speakers = "unknown speakers" if unknown else counted(len(set(labels["speaker"])), "speaker")
    kinds = [some_of(sorted(set(labels["emotion"]) - {None}), 8)]
    kinds += [f"rated {one}" for one in _rated(draft.loaded)]
    return f"{counted(draft.items, 'item')} of {speakers}; {', '.join(filter(None, kinds))}"


def _corpus(name: str, draft: Draft) -> Iterator[str]:
    lines = _as_yaml(name, draft.keys)
    if not draft.loaded:
        yield from _comment(f"{ASK} This corpus is {_described(draft)}.", *_asked(draft))
        yield from (f"  # {line[2:]}" for line in lines)
    else:
        yield from [*_comment(f"{_described(draft)}.", *_asked(draft)), *lines]
        if draft.items > LARGE:
            yield "    # sample: 500    # for a quick first run"
    yield ""


def _asked(draft: Draft) -> list[str]:
    questions = list(draft.questions)
    stated = draft.keys.keys() & {"scale", "recipe", "audformat"}
    if draft.loaded and _rated(draft.loaded) and not stated:
        questions.append("Its ratings are taken to run from 1 to 5. If they do not, set `scale`.")
    return [f"{ASK} {one}" for one in questions]


def _rated(corpus: LoadedCorpus) -> list[str]:
    return [one for one in RATINGS if any(corpus.labels[one]) and one not in corpus.voted_ratings]


def _experiments(experiments: Mapping[str, Any], readable: int) -> Iterator[str]:
    if not experiments:
        yield f"# {ASK} These labels allow no experiment yet, only the audit. One takes two classes"
        yield "# that several speakers, or two corpora, have."
        return
    yield "experiments:"
    for name, keys in experiments.items():
        # Without a list, a corpus that is added later takes part too.
        everything = len(keys["corpora"]) == readable
        yield from _as_yaml(
            name, {k: one for k, one in keys.items() if k != "corpora" or not everything}
        )
    yield MORE_EXPERIMENTS


def _as_yaml(name: str, keys: Mapping[str, Any]) -> list[str]:
    def dumped(given: Any, flow: bool | None) -> str:
        return str(
            yaml.safe_dump(
                given, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=10**6
            )
        )

    plain = not any(isinstance(one, dict | list) for one in keys.values())
    return textwrap.indent(dumped({name: dict(keys)}, False if plain else None), "  ").split("\n")[
        :-1
    ]


def _comment(*sentences: str) -> list[str]:
    options: dict[str, Any] = {"initial_indent": "  # ", "subsequent_indent": "  #   "}
    options |= {"break_long_words": False, "break_on_hyphens": False}
    return [line for one in sentences for line in textwrap.wrap(printable(one), COLUMNS, **options)]
