"""Whisper embeddings on each clip's own length, beside the stock call that pads to 30 s.

    python tests/benchmarks/encoder.py CORPORA [--encoder whisper-base] [--clips 40]

CORPORA is a folder with speech below it. One thread each; imports and loading are not timed.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from measure import Cost, measure, print_costs

from crossemo.audio.clips import SAMPLE_RATE, Span
from crossemo.audio.decode import read_items
from crossemo.features.settings import BUILT_IN

SIDES = ("stock transformers", "crossemo, all layers", "crossemo, default layers")


def stock(settings):
    import torch
    import transformers

    source = {
        "pretrained_model_name_or_path": settings["encoder"],
        "revision": settings["revision"],
    }
    front = transformers.WhisperFeatureExtractor.from_pretrained(**source)
    encoder = transformers.WhisperModel.from_pretrained(**source).encoder

    @torch.inference_mode()
    def extract(signals):
        for _, [signal] in signals:
            inputs = front(signal / 32768, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            states = encoder(inputs.input_features, output_hidden_states=True).hidden_states
            torch.cat([one[0, : len(signal) // 320].mean(0) for one in states])

    return extract


def ours(settings, all_layers):
    import transformers

    from crossemo.features import encoders

    if all_layers:
        config = transformers.AutoConfig.from_pretrained(
            settings["encoder"], revision=settings["revision"]
        )
        settings = settings | {"layers": list(range(1, config.encoder_layers + 1))}
    encoders.network_of(settings)
    return lambda signals: encoders.extract(settings, signals)


def time_side(arguments):
    files = random.Random(0).sample(sorted(arguments.corpora.rglob("*.wav")), arguments.clips)
    signals = list(read_items({str(file): [Span(str(file))] for file in files}))
    settings = BUILT_IN[arguments.encoder].resolved()
    extract = (
        stock(settings)
        if arguments.side == SIDES[0]
        else ours(settings, arguments.side == SIDES[1])
    )
    wall, cpu = time.perf_counter(), time.process_time()
    extract(signals)
    arguments.times.write_text(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--encoder", default="whisper-base")
    parser.add_argument("--clips", type=int, default=40)
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("--times", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        return time_side(arguments)
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        times = Path(folder, "times.json")
        for side in SIDES:
            command = [sys.executable, *sys.argv, "--side", side, "--times", times]
            peak = measure(command, env={"OMP_NUM_THREADS": "1"}).peak_mb
            costs[side] = Cost(*json.loads(times.read_text()), peak)
    print_costs(f"{arguments.encoder}, {arguments.clips} clips", costs)
    for side, cost in costs.items():
        print(f"{side}: {arguments.clips / cost.cpu:.1f} clips per CPU second")


if __name__ == "__main__":
    main()
