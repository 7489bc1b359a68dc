"""`crossemo predict` on recordings as people have them: long, without speech, or in memory."""

import json
import logging
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import crossemo
from crossemo.cli import main
from crossemo.errors import InputError
from crossemo.features.extractor import Extractor
from crossemo.recogniser.model import load_model
from harness import Study, tiny_corpus

RATE = 16_000


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    corpora = {name: tiny_corpus(folder / name, speakers=6) for name in "abc"}
    usual = {"features": "is09", "dimensions": ["arousal"], "percents": [100]}
    experiments = {"best": usual | {"preset": "best"}, "paper": usual}
    study = Study(folder, {"corpora": corpora, "experiments": experiments})
    study.make("models")
    return study


@pytest.fixture(scope="module")
def model(study):
    return study.folder / "results/models/best/arousal"


@pytest.fixture(scope="module")
def talk(study, tmp_path_factory):
    """A long recording of clips and pauses, with each clip's start, end and class."""
    parts, spoken, random = [], [], np.random.default_rng(0)
    for file in sorted(study.folder.glob("a/*_[as]*.wav")) * 2:
        parts += [random.normal(0, 1e-3, RATE), soundfile.read(file)[0]]
        end = sum(map(len, parts)) / RATE
        spoken.append((end - len(parts[-1]) / RATE, end, "high" if "ang" in file.name else "low"))
    file = tmp_path_factory.mktemp("talk") / "talk.wav"
    soundfile.write(file, np.concatenate(parts), RATE)
    return file, spoken


def test_a_long_recording_gets_a_row_for_each_stretch_of_speech(model, talk):
    file, spoken = talk
    rows = crossemo.predict(model, file)
    # Silero's detector does not take every synthetic clip for speech.
    said = [
        label
        for row in rows
        for start, end, label in spoken
        if start - 0.4 < row.start < row.end < end + 0.5
    ]
    assert 0.9 * len(spoken) < len(rows) == len(said) <= len(spoken)
    samples = soundfile.read(file)[0]
    pieces = [samples[round(row.start * RATE) : round(row.end * RATE)] for row in rows]
    alone = crossemo.predict(model, pieces, rate=RATE, assume_speech=True)
    assert [row.score for row in rows] == pytest.approx([one.score for one in alone], abs=1e-4)
    scores = pd.Series([row.score for row in rows]).groupby(said).median()
    assert scores["low"] < 0 < scores["high"]
    [whole] = crossemo.predict(model, file, whole=True)
    assert (whole.start, whole.end) == (0, pytest.approx(spoken[-1][1]))
    assert len(crossemo.predict(model, file, adapt=True)) == len(rows)


def test_the_command_draws_the_timeline(model, talk, tmp_path, monkeypatch, capsys):
    plot = tmp_path / "timeline.svg"
    command = ["crossemo", "predict", str(model), str(talk[0]), "gone.wav", "--plot", str(plot)]
    monkeypatch.setattr(sys, "argv", command)
    with pytest.raises(SystemExit, match="1"):
        main()
    rows, drawn = capsys.readouterr().out.count("talk.wav"), plot.read_text()
    assert "gone.wav (no label)" in drawn and drawn.count("fill: #d55e00") == rows + 1 > 20


@pytest.mark.parametrize("seconds", [3, 40])
def test_noise_gets_no_label(model, seconds):
    noise = np.random.default_rng(0).normal(0, 0.1, seconds * RATE)
    [row] = crossemo.predict(model, noise, rate=RATE)
    assert (row.label, row.score, row.probabilities) == (None, None, {})
    assert row.error.startswith("no_speech")


def test_an_array_gets_its_files_answer(study, model):
    file = study.folder / "a/s0_anger.wav"
    samples, whole = soundfile.read(file)[0], soundfile.read(file, dtype="int16")
    forms = [file, samples, whole, np.stack([samples] * 2), np.column_stack([samples] * 2)]
    first, *rest = crossemo.predict(model, forms, rate=RATE)
    assert [one.file for one in rest] == [f"array {n}" for n in (1, 2, 3, 4)]
    assert [one.score for one in rest] == pytest.approx([first.score] * 4, abs=1e-4)
    [faster] = crossemo.predict(model, (soxr.resample(samples, RATE, 48_000), 48_000))
    assert faster.label == first.label and faster.end == pytest.approx(first.end, abs=0.01)
    assert sum(first.probabilities.values()) == pytest.approx(1)
    assert max(first.probabilities, key=first.probabilities.get) == first.label


@pytest.mark.parametrize(
    ("audio", "options", "message"),
    [
        (np.zeros(RATE), {}, "array 0 needs its sampling rate"),
        (np.zeros((100, 100)), {"rate": RATE}, "give several sounds as a list"),
        ([0.1, 0.2], {"rate": RATE}, "no array of floats"),
        ("x.wav", {"examples": {"y.wav": "angr"}}, "y.wav: unknown label 'angr'.*'anger'"),
        ("x.wav", {"examples": {"y.wav": "high"}}, "the example .*y.wav cannot be used"),
        ("x.wav", {"examples": {}}, "1 to 2,000 labelled examples, not 0"),
        ("x.wav", {"examples": {"y.wav": "high"}, "adapt": True}, "not both"),
    ],
)
def test_a_wrong_call_gets_a_message(model, audio, options, message):
    with pytest.raises(InputError, match=message):
        crossemo.predict(model, audio, **options)


def test_examples_move_the_answers_towards_their_labels(study, model, tmp_path):
    """The user calls all of these low, as one would the lively talk of a noisy place."""
    files = sorted(study.folder.glob("b/*_happiness.wav"))
    sheet = pd.DataFrame({"File": [str(file) for file in files[:4]], "Label": "Neutral"})
    sheet.to_csv(tmp_path / "examples.csv", sep=";", index=False)
    before, low, high = (
        np.array([one.score for one in crossemo.predict(model, files[4:], examples=examples)])
        for examples in (None, tmp_path / "examples.csv", dict.fromkeys(files[:4], "high"))
    )
    assert (low < before - 1).all() and (high > 0).all()


def test_a_model_is_loaded_and_checked_once_until_it_changes(study, model, tmp_path, monkeypatch):
    copy, file = shutil.copytree(model, tmp_path / "model"), study.folder / "a/s0_anger.wav"
    first = crossemo.predict(copy, file)
    monkeypatch.setattr(Extractor, "probe", lambda self: pytest.fail("it probed again"))
    assert load_model(copy) is load_model(copy) and crossemo.predict(copy, file) == first
    shutil.rmtree(copy)
    shutil.copytree(study.folder / "results/models/paper/arousal", copy)
    assert crossemo.predict(copy, file) != first


def test_a_vote_gets_pooled_weights_for_files_alone(study):
    paper = load_model(study.folder / "results/models/paper/arousal")
    assert (len(paper.voters.alone), len(paper.voters.adapted)) == (1, 3)
    assert "ridge" in " ".join(paper.card["training"]["steps_for_files_alone"])
    assert all(0 <= mode["calibration_error"] < 0.3 for mode in paper.card["modes"].values())


def test_adapting_to_one_emotion_does_not_halve_it(study, caplog):
    files = sorted(study.folder.glob("[ab]/*_anger.wav"))
    with caplog.at_level(logging.WARNING):
        rows = crossemo.predict(study.folder / "results/models/paper/arousal", files, adapt=True)
    assert np.mean([row.label == "high" for row in rows]) > 0.9
    assert "cannot tell reliably" in caplog.text


def test_a_cards_calibration_is_sealed(model, tmp_path):
    card = shutil.copytree(model, tmp_path / "model") / "model.json"
    given = json.loads(card.read_text())
    given["modes"]["alone"]["calibration"] *= 2
    card.write_text(json.dumps(given))
    with pytest.raises(InputError, match="was edited"):
        load_model(card.parent)
