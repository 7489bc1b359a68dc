"""Clips per CPU second of emo_large on EmoDB, against `opensmile.Smile` with the same config.

python tests/benchmarks/extraction.py CORPORA
"""

import sys
import time
from pathlib import Path

import numpy as np
import opensmile
import soundfile

from crossemo.features import smile
from crossemo.features.conf_files import locate
from crossemo.features.settings import BUILT_IN


def main(corpora):
    files = sorted((corpora / "emodb").rglob("*.wav"))
    signals = [soundfile.read(file, dtype="int16")[0] for file in files]
    stock = opensmile.Smile(str(locate("emo_large")), "func")

    # The stock call goes first, since ours leaves the allocator in a state that would speed it up.
    start = time.process_time()
    expected = [stock.process_signal(one / np.float32(32768), 16_000).to_numpy() for one in signals]
    theirs = time.process_time() - start
    start = time.process_time()
    matrix = smile.extract(BUILT_IN["emo_large"].resolved(), [("", [one]) for one in signals])
    ours = time.process_time() - start

    np.testing.assert_array_equal(matrix.values, np.concatenate(expected))
    print("\n| emo_large, same bits | clips per CPU s | x |\n|---|--:|--:|")
    for name, seconds in {"crossemo": ours, "opensmile.Smile": theirs}.items():
        print(f"| {name} | {len(signals) / seconds:.1f} | {seconds / ours:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
