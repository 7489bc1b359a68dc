"""The nested protocol at the paper's size, through Snakemake and as a plain script.

    python tests/benchmarks/fusion.py [--plain-folds N] [--folder DIR]

The frames are generated. Crossemo runs every fold; the plain script runs N folds of each corpus,
and its cost is scaled up to all of them.
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from measure import Cost, measure, print_costs

from crossemo.provenance import PROJECT
from crossemo.storage import Matrix, write_features

# Sessions and dyads, as in CreativeIT and NTUA.
CORPORA = {"cit": (90, 8), "ntua": (204, 22)}
FRAMES = 3 * 60 * 60
SESSIONS_PER_SHARD = 20
SOUNDS, WIDTH = 60, 45
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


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
    config = {
        "corpora": {corpus: {"sheet": f"{corpus}.csv"} for corpus in CORPORA},
        "experiments": {"paper": {"study": "fusion"}},
    }
    (folder / "study.json").write_text(json.dumps(config))
    snakemake(folder, "features", "corpora")
    for corpus, rows in sheets.items():
        path = folder / "results" / "features" / "frames" / f"{corpus}.parquet"
        write_features(path, frame_blocks(rows, random), {})


def plain(folder, folds):
    script = Path(__file__).with_name("fusion_plain.py")
    cost = measure([sys.executable, script, folds, *CORPORA], folder, ONE_THREAD)
    timed = json.loads((folder / "plain.json").read_text())
    # Imports and reading are paid once; each fold that was not run costs its corpus's mean.
    rest = sum(np.mean(timed[c], axis=0) * (CORPORA[c][1] - len(timed[c])) for c in CORPORA)
    return Cost(cost.wall + rest[0], cost.cpu + rest[1], cost.peak_mb)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plain-folds", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="an empty folder in which to keep the files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(exist_ok=True)
        prepare(folder)
        costs = {
            "crossemo, 30 folds": snakemake(folder, "fusion"),
            f"plain script, scaled from {2 * options.plain_folds} folds": plain(
                folder, options.plain_folds
            ),
        }
    print_costs("Fusion at the paper's size, one core", costs)


if __name__ == "__main__":
    main()
