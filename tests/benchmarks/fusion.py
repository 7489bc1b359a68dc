"""The nested protocol at the paper's size, through Snakemake and as a plain script.

    python tests/benchmarks/fusion.py [--folds N] [--folder DIR]

The frames are generated. Both sides are timed on N folds of each corpus and scaled up to all 30;
with `--folds 22`, nothing is scaled. Crossemo's steps after the mixtures always run on every fold.
"""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from crossemo.planning.mixtures import KINDS, mixtures_for, overlap_name
from measure import ONE_THREAD, Cost, measure, print_costs

from crossemo.config import validate
from crossemo.planning.study import plan_study
from crossemo.provenance import PROJECT
from crossemo.storage import Matrix, write_features

# Sessions and dyads, as in CreativeIT and NTUA.
CORPORA = {"cit": (90, 8), "ntua": (204, 22)}
FRAMES = 3 * 60 * 60
SESSIONS_PER_SHARD = 20
SOUNDS, WIDTH = 60, 45
CONFIG = {
    "corpora": {corpus: {"sheet": f"{corpus}.csv"} for corpus in CORPORA},
    "experiments": {"paper": {"study": "fusion"}},
}


def write_corpus(folder, corpus, random):
    """A sheet over stand-in audio, which lets the workflow's checks and planning run."""
    sessions, dyads = CORPORA[corpus]
    rows = []
    for session in range(sessions):
        file, dyad = f"{corpus}{session:03}.wav", session // 2 % dyads
        soundfile.write(folder / file, random.uniform(-0.3, 0.3, 8_000), 16_000)
        rows.append([file, f"{dyad}-{session % 2}", dyad, *random.uniform(1, 5, 2).round(2)])
    with (folder / f"{corpus}.csv").open("w", newline="") as sheet:
        csv.writer(sheet).writerows([["file", "speaker", "group", "arousal", "valence"], *rows])
    return rows


def frame_blocks(rows, random):
    """Overlapping, correlated clusters, shifted a little by the speaker and by the ratings."""
    language = np.random.default_rng(0)
    sounds, effects = language.normal(size=(SOUNDS, WIDTH)), language.normal(size=(2, WIDTH))
    mixing = language.normal(size=(6, WIDTH)).astype(np.float32) / 2
    voices = {speaker: random.normal(0, 0.15, WIDTH) for _, speaker, *_ in rows}
    for first in range(0, len(rows), SESSIONS_PER_SHARD):
        items, values = [], []
        for file, speaker, _, *ratings in rows[first : first + SESSIONS_PER_SHARD]:
            felt = np.array(ratings) - 3 + random.normal(0, 1.2, 2)
            centres = (0.6 * sounds + voices[speaker] + 0.03 * felt @ effects).astype(np.float32)
            frames = centres[random.integers(SOUNDS, size=FRAMES)]
            frames += random.standard_normal((FRAMES, 6), np.float32) @ mixing
            frames += 0.6 * random.standard_normal((FRAMES, WIDTH), np.float32)
            items += [file] * FRAMES
            values.append(frames)
        yield Matrix(items, [f"descriptor{i}" for i in range(WIDTH)], np.concatenate(values))


def snakemake(folder, *targets):
    command = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", *targets]
    return measure([*command, "--configfile", "study.json", "--cores", "1"], folder, ONE_THREAD)


def prepare(folder):
    random = np.random.default_rng(1)
    sheets = {corpus: write_corpus(folder, corpus, random) for corpus in CORPORA}
    (folder / "study.json").write_text(json.dumps(CONFIG))
    # Folds and checks are made here too, so that their cost is not scaled with the mixtures'.
    folds = [f"results/work/fusion/folds/{c}/{dyads}.parquet" for c, (_, dyads) in CORPORA.items()]
    overlap = f"results/work/fusion/overlap/{overlap_name(list(CORPORA))}"
    snakemake(folder, "features", overlap, *folds)
    for corpus, rows in sheets.items():
        path = folder / "results" / "features" / "frames" / f"{corpus}.parquet"
        write_features(path, frame_blocks(rows, random), {})


def workflow(folder, folds):
    with chdir(folder):
        plan, _ = plan_study(validate(CONFIG))
    costs, scales = [], []
    for corpus, (_, dyads) in CORPORA.items():
        timed = min(folds, dyads)
        names = [mixtures_for(plan, "paper", corpus, kind).name for kind in KINDS]
        patterns = [
            f"results/work/fusion/{part}/{name}/{{}}.{end}"
            for name in names
            for part, end in (("mixtures", "parquet"), ("vectors", "arrow"))
        ]
        costs.append(
            snakemake(folder, *(p.format(fold) for p in patterns for fold in range(timed)))
        )
        scales.append(dyads / timed)
        # Copies stand in for the other folds: they cost the later steps the same.
        for pattern, fold in product(patterns, range(timed, dyads)):
            shutil.copy(folder / pattern.format(0), folder / pattern.format(fold))
    costs.append(snakemake(folder, "fusion"))
    print_costs("Crossemo's parts, unscaled", dict(zip([*CORPORA, "the rest"], costs, strict=True)))
    wall, cpu = np.dot([*scales, 1], [[cost.wall, cost.cpu] for cost in costs])
    return Cost(wall, cpu, max(cost.peak_mb for cost in costs))


def plain(folder, folds):
    script = Path(__file__).with_name("fusion_plain.py")
    cost = measure([sys.executable, script, folds, *CORPORA], folder, ONE_THREAD)
    timed = json.loads((folder / "plain.json").read_text())
    # Imports and reading are paid once; each fold that was not run costs its corpus's mean.
    rest = sum(np.mean(timed[c], axis=0) * (CORPORA[c][1] - len(timed[c])) for c in CORPORA)
    return Cost(cost.wall + rest[0], cost.cpu + rest[1], cost.peak_mb)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="an empty folder in which to keep the files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(exist_ok=True)
        prepare(folder)
        costs = {
            "crossemo": workflow(folder, options.folds),
            "plain script": plain(folder, options.folds),
        }
    print_costs("Fusion at the paper's size, one core", costs)


if __name__ == "__main__":
    main()
