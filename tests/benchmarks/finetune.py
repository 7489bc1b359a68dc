"""`learner: finetune` against transformers' Trainer: CPU seconds an epoch, and UA.

    python tests/benchmarks/finetune.py data/emodb

Both train the first two layers of whisper-tiny, which its features read, on every second clip of
six EmoDB speakers. The other four are tested. The Trainer's model is cut to those layers. It pads
each clip to 30 s, which is only timed on one batch; for the full run, its context is cut to 5 s.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers
from sklearn.metrics import balanced_accuracy_score

from crossemo.evaluation.statistics.moments import Moments
from crossemo.features import encoders
from crossemo.features.encoder_settings import EncoderSet
from crossemo.features.networks.hardware import hardware_for
from crossemo.models.dataset import Dataset, Labels, Lazy
from crossemo.models.learners.finetune import Finetune, FinetuneSettings
from crossemo.models.neural import training

MODEL, RATE, EPOCHS, BATCH = "openai/whisper-tiny", 16_000, 3, 8
TESTED = ("13", "14", "15", "16")
# Its head starts from nothing, so it needs more epochs, and a higher rate than its default of 5e-5.
TRAINER_EPOCHS, TRAINER_RATE = 12, 3e-4


def ours(signals, classes, speakers, is_test, folder):
    """The time of an epoch, for each clip that trains; the time in all; and the test outputs."""
    began, settings = time.process_time(), EncoderSet(encoder=MODEL).resolved()
    raw = encoders.extract(settings, ((str(n), [s]) for n, s in enumerate(signals))).values
    for number, signal in enumerate(signals):
        frames = encoders.frames(settings, [signal], [0])
        np.savez(folder / f"{number}.npz", frames=frames.astype(np.float16))

    def reader(number):
        return lambda: np.load(folder / f"{number}.npz")["frames"].astype(np.float32)

    items = Dataset.of(
        Moments.of(raw[~is_test]).normalise(raw),
        speakers=speakers,
        groups=speakers,
        targets=(Labels(classes.astype(float), np.eye(classes.max() + 1)[classes]),),
        views={"frames": Lazy(map(reader, range(len(signals))))},
        encoder=settings,
        checkpoints=folder,
    )
    epochs, loop = [], training.Trainer.fit_loop

    def timed(trainer, rows, **options):
        start = time.process_time()
        loop(trainer, rows, **options)
        epochs.append((time.process_time() - start) / len(rows))

    training.Trainer.fit_loop = timed
    model = Finetune(FinetuneSettings(epochs=EPOCHS, batch_size=BATCH))
    model.fit(items.take(np.flatnonzero(~is_test)))
    test = items.take(np.flatnonzero(is_test))
    outputs = model.predict(test)
    ridge = balanced_accuracy_score(classes[is_test], model.ridge.predict(test).argmax(axis=1))
    print(f"The ridge alone has a UA of {100 * ridge:.1f}.")
    return np.mean(epochs), time.process_time() - began, outputs


def stock(signals, classes, is_test, folder, seconds, epochs):
    began = time.process_time()
    transformers.set_seed(0)
    model = transformers.WhisperForAudioClassification.from_pretrained(
        MODEL, num_labels=7, encoder_layers=2
    )
    positions = model.encoder.embed_positions.weight[: 50 * seconds]
    model.encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions)
    model.config.max_source_positions = model.encoder.max_source_positions = len(positions)
    for convolution in (model.encoder.conv1, model.encoder.conv2):
        convolution.requires_grad_(False)
    front = transformers.AutoFeatureExtractor.from_pretrained(MODEL)
    mels = front([s / 2**15 for s in signals], sampling_rate=RATE, max_length=seconds * RATE)
    pairs = zip(mels.input_features, classes, strict=True)
    rows = np.array([{"input_features": mel, "labels": label} for mel, label in pairs])
    hardware = hardware_for(EncoderSet(encoder=MODEL).resolved())
    arguments = transformers.TrainingArguments(
        folder,
        num_train_epochs=epochs,
        per_device_train_batch_size=BATCH,
        learning_rate=TRAINER_RATE,
        # It gets the same precision as ours.
        bf16=hardware.precision == "bfloat16",
        use_cpu=hardware.device == "cpu",
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(model, arguments, train_dataset=list(rows[~is_test]))
    start = time.process_time()
    trainer.train()
    each = (time.process_time() - start) / epochs / np.sum(~is_test)
    outputs = trainer.predict(list(rows[is_test])).predictions if is_test.any() else None
    return each, time.process_time() - began, outputs


def main(corpus):
    files = sorted(Path(corpus).rglob("*.wav"))[::2]
    signals = [soundfile.read(file, dtype="int16")[0] for file in files]
    classes = np.unique([file.name[5] for file in files], return_inverse=True)[1]
    speakers = np.array([file.name[:2] for file in files])
    is_test = np.isin(speakers, TESTED)
    with tempfile.TemporaryDirectory() as folder:
        batch = signals[:BATCH], classes[:BATCH], np.zeros(BATCH, bool)
        results = {
            "crossemo": ours(signals, classes, speakers, is_test, Path(folder)),
            "Trainer, 5 s": stock(signals, classes, is_test, folder, 5, TRAINER_EPOCHS),
            "Trainer, 30 s": stock(*batch, folder, 30, 1),
        }
    print("| | CPU s an epoch of 1,000 clips | CPU s in all | UA |\n|---|--:|--:|--:|")
    for name, (each, total, outputs) in results.items():
        rest = " | "
        if outputs is not None:
            ua = balanced_accuracy_score(classes[is_test], outputs.argmax(axis=1))
            rest = f"{total:.0f} | {100 * ua:.1f}"
        print(f"| {name} | {1000 * each:.0f} | {rest} |")


if __name__ == "__main__":
    main(sys.argv[1])
