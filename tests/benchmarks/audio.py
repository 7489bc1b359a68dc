"""What decoding and the audit cost, and which copies the fingerprint finds.

PYTHONPATH=tests python tests/benchmarks/audio.py recording
PYTHONPATH=tests python tests/benchmarks/audio.py scale
PYTHONPATH=tests python tests/benchmarks/audio.py copies FOLDER_OF_CORPORA
"""

import json
import resource
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile

from crossemo.audio.clips import Span
from crossemo.audio.decode import read_items
from crossemo.audit.duplicates import find_matches, same_audio
from crossemo.audit.inspection import inspect_clips
from crossemo.audit.landmarks import LANDMARK
from recordings import encode, resampled, steps, voice, write

HOURS, SPANS, RATE = 2, 2_000, 48_000
COPIES_PER_CORPUS = 25
# Each takes a path and float samples at `RATE`.
FORMS = {
    "8 kHz": lambda path, x: write(path, resampled(x, RATE, 8_000), 8_000),
    "20 dB quieter": lambda path, x: write(path, x / 10, RATE),
    "silence added": lambda path, x: write(path, np.append(np.zeros(12_345), x), RATE),
    "a third cut off": lambda path, x: write(path, x[len(x) // 6 : -len(x) // 6], RATE),
    "8 kHz mu-law": lambda path, x: write(path, resampled(x, RATE, 8_000), 8_000, subtype="ULAW"),
    "MP3, 64 kbit/s": lambda path, x: encode(path, x, RATE, "mp3", "libmp3lame"),
    "AAC, 64 kbit/s": lambda path, x: encode(path, x, RATE, "ipod", "aac"),
    "Opus, 32 kbit/s": lambda path, x: encode(path, x, RATE, "ogg", "libopus", bit_rate=32_000),
    "Opus, 16 kbit/s": lambda path, x: encode(path, x, RATE, "ogg", "libopus", bit_rate=16_000),
}


def measure(title, work, *arguments):
    """In a process of its own, so that the peak is this work's."""
    process = get_context("spawn").Process(target=_report, args=(title, work, arguments))
    process.start()
    process.join()


def _report(title, work, arguments):
    started = time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{title}: {time.process_time() - started:.1f} CPU s, {peak:.0f} MB", flush=True)


def decode_all(clips):
    assert all(isinstance(samples, list) for _, samples in read_items(clips))


def recording(folder):
    path, seconds = str(folder / "long.wav"), HOURS * 3600 / SPANS
    part = steps(np.stack([voice(seconds, RATE, seed) for seed in (0, 1)], axis=1))
    with soundfile.SoundFile(path, "w", RATE, 2) as file:
        for _ in range(SPANS):
            file.write(part)
    cut = {str(n): [Span(path, n * seconds, (n + 1) * seconds)] for n in range(SPANS)}
    for title, clips in [("whole", {"whole": [Span(path)]}), (f"{SPANS} spans", cut)]:
        measure(f"decode, {title}", decode_all, clips)
        measure(f"inspect, {title}", inspect_clips, clips)


def match_random(corpora, items):
    random, tables = np.random.default_rng(0), []
    for corpus in range(corpora):
        landmarks = np.zeros((items, 15), LANDMARK)
        landmarks["seconds"] = np.arange(15) / 4
        landmarks["bits"] = random.integers(2**64, size=(items, 15, 4), dtype=np.uint64)
        spans = [json.dumps([(f"{corpus}/{n}", 0, 4)]) for n in range(items)]
        tables.append({"item": spans, "spans": spans, "landmarks": list(map(bytes, landmarks))})
    find_matches(tables)


def scale(_):
    for corpora, items in [(1, 5_000), (1, 50_000), (30, 5_000)]:
        measure(f"search {corpora} x {items:,} clips", match_random, corpora, items)


def copies(folder, corpora):
    random, clips, chosen = np.random.default_rng(0), {}, []
    for corpus in sorted(Path(corpora).iterdir()):
        files = sorted(map(str, corpus.rglob("*.wav")))
        clips |= {file: [Span(file)] for file in files}
        chosen += random.choice(files, COPIES_PER_CORPUS, replace=False).tolist()
    started = time.process_time()
    table = inspect_clips(clips)
    inspected, matches = time.process_time(), find_matches([table])
    print(f"inspect {len(clips):,} clips: {inspected - started:.1f} CPU s")
    print(f"search them: {time.process_time() - inspected:.1f} CPU s", *matches, sep="\n")
    sounds = {file: soundfile.read(file, dtype="float32", always_2d=True) for file in chosen}
    sounds = {file: resampled(x.mean(axis=1), rate, RATE) for file, (x, rate) in sounds.items()}
    short = {file for file, x in sounds.items() if len(x) < 1.5 * RATE}
    for form, save in FORMS.items():
        paths = {file: save(folder / str(n), x) for n, (file, x) in enumerate(sounds.items())}
        pairs = same_audio(inspect_clips({k: [Span(str(v))] for k, v in paths.items()}), table)
        found = {copy for copy, original in pairs if copy == original}
        print(
            f"{form}: {len(found - short)} of {len(sounds) - len(short)} from 1.5 s,",
            f"{len(found & short)} of {len(short)} shorter, {len(pairs) - len(found)} other pairs",
            flush=True,
        )


if __name__ == "__main__":
    benchmark = {"recording": recording, "scale": scale, "copies": copies}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        benchmark(Path(scratch), *sys.argv[2:])
