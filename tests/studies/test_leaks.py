"""What the readers and the audit know about copies and speakers reaches the scores."""

import shutil

import numpy as np
import pandas as pd
import soundfile

from harness import tiny_study

SCORES = ("results/tables/pairs.csv", "results/tables/audit.csv")


def findings(study, code):
    return study.table("audit").query("finding == @code")


def test_a_noisy_copy_is_not_scored_until_it_is_declared_distinct(tmp_path):
    study = tiny_study(tmp_path, dimensions=["arousal"])
    sheet = pd.read_csv(tmp_path / "b/labels.csv")
    for seed, file in enumerate(sheet["file"][:4]):
        sound, rate = soundfile.read(tmp_path / "a" / file)
        noise = np.random.default_rng(seed).normal(0, sound.std(), len(sound))
        soundfile.write(tmp_path / "b" / file, (sound + noise) / 2, rate)
    study.make(*SCORES)
    assert study.table("pairs")["leaks_left_out"].tolist() == [4, 4]
    assert len(findings(study, "duplicate")) == 8

    study.config["corpora"]["b"]["distinct"] = "s0_*"
    assert not {"inspect_audio", "extract_features"} & {rule for rule, _ in study.make(*SCORES)}
    assert study.table("pairs")["leaks_left_out"].tolist() == [0, 0]
    assert findings(study, "duplicate").empty


def test_two_sheets_over_one_folder_share_their_speakers(tmp_path):
    study = tiny_study(tmp_path, dimensions=["arousal"])
    sheet = pd.read_csv(tmp_path / "b/labels.csv")
    for file in sheet["file"]:
        shutil.copy(tmp_path / "b" / file, tmp_path / "a" / f"b_{file}")
    sheet.assign(file="b_" + sheet["file"]).to_csv(tmp_path / "a/test.csv", index=False)
    study.config["corpora"]["b"] = {"sheet": "a/test.csv"}
    study.make(*SCORES)
    assert (
        findings(study, "shared_speakers")["detail"].str.contains("s0, s1, s2").tolist()
        == [True] * 2
    )
    assert set(study.table("pairs")["speaker_independent"]) == {"no"}

    study.config["corpora"]["b"]["columns"] = {"speaker": "b_{speaker}"}
    study.make(*SCORES)
    assert findings(study, "shared_speakers").empty
    assert set(study.table("pairs")["speaker_independent"]) == {"yes"}


def test_a_channel_and_a_parquet_cell_give_the_features_of_the_plain_file(tmp_path):
    study = tiny_study(tmp_path)
    sheet = pd.read_csv(tmp_path / "a/labels.csv")
    for file in sheet["file"]:
        sound, rate = soundfile.read(tmp_path / "a" / file, dtype="int16")
        soundfile.write(tmp_path / "b" / file, np.stack([sound[::-1], sound], axis=1), rate)
    sheet.assign(channel="right").to_csv(tmp_path / "b/labels.csv", index=False)
    audio = [{"bytes": (tmp_path / "a" / f).read_bytes(), "path": f} for f in sheet["file"]]
    sheet.drop(columns="file").assign(audio=audio).to_parquet(tmp_path / "c.parquet")
    study.config["corpora"]["c"] = {"sheet": "c.parquet"}
    study.make("features")
    plain, *others = (
        pd.read_parquet(tmp_path / f"results/features/is09/{n}.parquet") for n in "abc"
    )
    assert all(plain.equals(other) for other in others)
