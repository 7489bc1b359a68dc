"""The paper's whole study on the eight open corpora, cold, from audio to tables.

    python tests/benchmarks/study.py CORPORA [--folder DIR]

Against a plain script, and against the floor: decoding and extraction, and nothing else.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import ONE_THREAD, measure, print_costs
from real_corpora import config_of, lists_of, snakemake

FLOOR = """
import json, sys
from concurrent.futures import ProcessPoolExecutor
from crossemo.audio.clips import Span
from crossemo.features.extraction import extract_clips

def extract(files):
    settings = {"opensmile": "emo_large", "level": "func"}
    extract_clips("crossemo.features.smile", settings, {f: [Span(f)] for f in files}, "floor")

files = [file for corpus in json.load(open(sys.argv[1])).values() for file in corpus["files"]]
with ProcessPoolExecutor(2) as pool:
    list(pool.map(extract, [files[0::2], files[1::2]]))
"""


def main(corpora, folder):
    config = config_of(corpora)
    listing = folder / "listing.json"
    listing.write_text(json.dumps(lists_of(config)))
    plain = Path(__file__).resolve().with_name("plain_study.py")
    costs = {
        "crossemo": measure(snakemake(folder, config, "tables")),
        "plain script": measure([sys.executable, plain, listing], folder, ONE_THREAD),
        "decoding and extraction alone": measure(
            [sys.executable, "-c", FLOOR, listing], env=ONE_THREAD
        ),
        "crossemo, unchanged rerun": measure(snakemake(folder, config, "tables")),
        "crossemo, then figures, models and report": measure(snakemake(folder, config)),
    }
    print_costs("The paper's study", costs)
    both = pd.read_csv(folder / "results/tables/pairs.csv").merge(
        pd.read_csv(folder / "plain.csv"), on=["dimension", "percent", "train", "test"]
    )
    difference = (both["ua_x"] - both["ua_y"]).abs().mean()
    print(
        f"\nThe {len(both)} scores differ from the plain script's by {difference:.3f} on average."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--folder", type=Path, help="an empty folder that keeps the results")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.corpora, (given.folder or Path(scratch)).resolve())
