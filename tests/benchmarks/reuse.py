"""What knowing audio by its content saves with eGeMAPS, and what it costs with emo_large.

python tests/benchmarks/reuse.py CORPORA [--case {saving,hashing}]
"""

import ctypes
import os
import shutil
import struct
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
from measure import measure, print_costs
from real_corpora import config_of, lists_of, parser_for, snakemake

IN_OPEN = 0x20
# Python runs this at the start of every process.
TIMED_HASHING = """
import hashlib, os, time

def timed(*arguments, plain=hashlib.file_digest):
    start, digest = time.thread_time(), plain(*arguments)
    seconds = time.thread_time() - start
    with open(os.environ["HASHING_LOG"], "a") as log:
        log.write(f"{seconds}\\n")
    return digest

hashlib.file_digest = timed
"""


@contextmanager
def audio_opened(folder):
    """Yields a set that afterwards holds the name of each WAV file that any process opened."""
    libc, names, events = ctypes.CDLL(None), set(), b""
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    for below, *_ in os.walk(folder):
        assert libc.inotify_add_watch(watcher, os.fsencode(below), IN_OPEN) >= 0
    yield names
    with suppress(BlockingIOError):
        while True:
            events += os.read(watcher, 2**20)
    os.close(watcher)
    place = 0
    while place < len(events):
        *_, length = struct.unpack_from("iIII", events, place)
        name, place = events[place + 16 : place + 16 + length].rstrip(b"\0"), place + 16 + length
        if name.lower().endswith(b".wav"):
            names.add(name)


def recut(config, folder):
    """The same clips as equally many other corpora, each of two corpora's halves."""
    halves = []
    for name, corpus in lists_of(config).items():
        speakers = [f"{name}_{one}" for one in corpus["speakers"]]
        rows = pd.DataFrame({"file": corpus["files"], "speaker": speakers})
        rows = rows.assign(emotion=corpus["emotions"]).sort_values("speaker")
        halves += [rows[: len(rows) // 2], rows[len(rows) // 2 :]]
    sheets = {}
    for number, pair in enumerate(zip(halves[1::2], [*halves[2::2], halves[0]], strict=True)):
        pd.concat(pair).to_csv(sheet := folder / f"cut{number}.csv", index=False)
        sheets[f"cut{number}"] = {"sheet": str(sheet)}
    return {"corpora": sheets}


def saving(corpora, names, folder):
    common = {"experiments": {"paper": {"features": "egemaps"}}, "cache": str(folder / "cache")}
    config = config_of(corpora, names)
    costs = {"cold": measure(snakemake(folder / "first", config | common))}
    # As to another disk: every file has a new path, inode and date, and is hashed again.
    for name in names:
        shutil.copytree(corpora / name, folder / "moved" / name, copy_function=shutil.copyfile)
    moved = snakemake(folder / "first", config_of(folder / "moved", names) | common)
    with audio_opened(folder / "moved") as at_first:
        costs["moved corpora"] = measure(moved)
    with audio_opened(folder / "moved") as again:
        costs["unchanged rerun"] = measure(moved)
    costs["a second work folder"] = measure(snakemake(folder / "second", config | common))
    costs["re-cut corpora"] = measure(snakemake(folder / "second", recut(config, folder) | common))
    print_costs("eGeMAPS, to the default target", costs)
    assert at_first, "the watch sees nothing"
    print(f"\nThe unchanged rerun opened {len(again)} audio files.")


def hashing(corpora, names, folder):
    (folder / "sitecustomize.py").write_text(TIMED_HASHING)
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    timing = {"PYTHONPATH": search, "HASHING_LOG": str(log := folder / "hashing.txt")}
    cost = measure(snakemake(folder / "hashing", config_of(corpora, names)), env=timing)
    each = list(map(float, log.read_text().split()))
    print(
        f"\nA cold emo_large study read and hashed {len(each):,} files in {sum(each):.1f} of its"
        f" {cost.cpu:.0f} CPU s, which adds {sum(each) / (cost.cpu - sum(each)):.1%}."
    )


if __name__ == "__main__":
    cases, parser = {"saving": saving, "hashing": hashing}, parser_for(__doc__)
    parser.add_argument("--case", choices=cases, nargs="+", default=list(cases))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (given.folder or Path(scratch)).resolve()).mkdir(exist_ok=True)
        for case in given.case:
            cases[case](given.corpora, given.only, folder)
