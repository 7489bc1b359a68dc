"""The workflow on large generated inputs: what it costs, and whether its requests cover that.

python tests/benchmarks/scale.py {corpora,rows,clips,recording} [FOLDER]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from job_costs import print_job_costs
from measure import measure, print_costs
from read_corpora import write_sheet
from real_corpora import snakemake

RATE = 16_000
EMOTIONS = ["anger", "happiness", "neutral", "sadness"]
ONE_MODEL = {"paper": {"percents": [100], "dimensions": ["arousal"]}}


def corpus(folder, items, seconds, per_file, rate=RATE):
    """Noise and a tone whose pitch tells the class, as spans of recordings."""
    folder.mkdir(parents=True)
    random, rows = np.random.default_rng(list(folder.name.encode())), []
    for first in range(0, items, per_file):
        with soundfile.SoundFile(folder / f"{first}.wav", "w", rate, 1) as file:
            for item in range(first, min(first + per_file, items)):
                pitch = random.normal(220 - 15 * (item % 4), 20)
                for start in np.arange(0, seconds, 60):
                    time = np.arange(round(min(60, seconds - start) * rate)) / rate
                    noise = random.normal(0, random.uniform(0.03, 0.1), len(time))
                    file.write(0.05 * np.sin(2 * np.pi * pitch * time) + noise)
                start = (item - first) * seconds
                cells = [f"{first}.wav", f"{start:.2f}", f"{start + seconds:.2f}"]
                rows.append(",".join([*cells, f"s{item % 5}", EMOTIONS[item % 4]]))
    (folder / "labels.csv").write_text("\n".join(["file,start,end,speaker,emotion", *rows]))
    return {"sheet": str(folder / "labels.csv")}


def many_corpora(folder):
    corpora = {f"c{number}": corpus(folder / f"c{number}", 20, 0.3, 1) for number in range(30)}
    costs = {}
    for count in (10, 30):
        config = {"corpora": dict(list(corpora.items())[:count])}
        command = snakemake(folder / str(count), config)
        title = f"{count} corpora, {count * (count - 1)} pairs"
        costs[f"{title}: dry run"] = measure([*command, "--dry-run"])
        costs[f"{title}: run"] = measure(command)
        costs[f"{title}: unchanged rerun"] = measure(command)
    print_costs("Corpora of 20 clips", costs)
    print_job_costs(folder / "30")


def many_rows(folder):
    """Planning decodes nothing, so any file stands in for a recording."""
    (folder / "wav").mkdir()
    for number in range(50_000):
        (folder / f"wav/{number}.wav").write_text(str(number))
    costs = {}
    for rows in (100_000, 1_000_000):
        write_sheet(sheet := folder / f"{rows}.csv", rows)
        config = {"corpora": {"large": {"sheet": str(sheet), "scale": [1, 5]}}}
        config["experiments"] = {"within": {"training": ["within"], "dimensions": ["arousal"]}}
        costs[f"{rows:,} rows"] = measure(snakemake(folder / str(rows), config, "--dry-run"))
    print_costs("A dry run", costs)


def against_a_small_corpus(folder, cases):
    small = corpus(folder / "small", 20, 1, 1)
    for number, (title, shape) in enumerate(cases.items()):
        corpora = {"small": small, "large": corpus(folder / f"large{number}", *shape)}
        config = {"corpora": corpora, "experiments": ONE_MODEL}
        print_costs("", {title: measure(snakemake(folder / str(number), config))})
        print_job_costs(folder / str(number))


def many_clips(folder):
    against_a_small_corpus(folder, {f"{n:,} clips": (n, 0.2, 50) for n in (5_000, 50_000)})


def long_recording(folder):
    two_hours = corpus(folder / "whole", 1, 7200, 1, 48_000)
    # A corpus needs a second class.
    corpus(folder / "short", 1, 1, 1)
    with open(two_hours["sheet"], "a") as sheet:
        sheet.write("\n../short/0.wav,0,1,s1,sadness")
    config = {"corpora": {"whole": two_hours, "other": corpus(folder / "other", 20, 1, 1)}}
    config["experiments"] = ONE_MODEL
    print_costs("", {"two hours, whole": measure(snakemake(folder / "run", config))})
    print_job_costs(folder / "run")
    against_a_small_corpus(folder, {"two hours in 2,000 spans": (2000, 3.6, 2000, 48_000)})


if __name__ == "__main__":
    cases = {
        "corpora": many_corpora,
        "rows": many_rows,
        "clips": many_clips,
        "recording": long_recording,
    }
    with tempfile.TemporaryDirectory() as scratch:
        cases[sys.argv[1]](Path(*sys.argv[2:] or [scratch]).resolve())
