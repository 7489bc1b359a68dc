import csv

import numpy as np
import soundfile

from harness import tiny_study
from recordings import encode


def findings(study, kind=None):
    table = study.table("audit").fillna("")
    rows = table[table["kind"] == kind] if kind else table
    return set(zip(rows["corpus"], rows["item"], rows["finding"], strict=True))


def invert_arousal(sheet):
    opposite = {"anger": "sadness", "happiness": "neutral"}
    opposite |= {low: high for high, low in opposite.items()}
    header, *rows = csv.reader(sheet.read_text().splitlines())
    inverted = [header, *([file, who, opposite[emotion]] for file, who, emotion in rows)]
    sheet.write_text("".join(",".join(row) + "\n" for row in inverted))


def test_from_broken_corpora_to_a_scored_study(tmp_path):
    """One study through each state, since every run of the workflow costs seconds."""
    study = tiny_study(tmp_path, corpora=("a", "b", "c"), dimensions=["arousal"])
    (tmp_path / "a/s0_anger.wav").unlink()
    soundfile.write(tmp_path / "b/s1_neutral.wav", np.zeros(16_000), 16_000)
    cut = tmp_path / "c/s2_sadness.wav"
    cut.write_bytes(cut.read_bytes()[:20_000])
    leaked = soundfile.read(tmp_path / "a/s3_anger.wav")[0]
    encode(tmp_path / "b/s3_anger.wav", leaked / 2, 16_000, "mp3", "libmp3lame")
    invert_arousal(tmp_path / "c/labels.csv")
    unusable = {
        ("a", "s0_anger.wav", "missing"),
        ("b", "s1_neutral.wav", "silent"),
        ("c", "s2_sadness.wav", "truncated"),
    }
    leaks = {("a", "s3_anger.wav", "duplicate"), ("b", "s3_anger.wav", "duplicate")}
    inverted = ("c", "", "below_chance")

    # The run stops before it trains, lists all three, and leaves its table.
    printed = study.run("results/tables/audit.csv", "--keep-going", succeeds=False)
    for corpus, item, finding in unusable:
        assert f"{finding}: {corpus}/{item}" in printed
    assert "`unusable: leave_out`" in printed
    assert "Traceback" not in printed
    assert findings(study) == unusable
    assert not (tmp_path / "results/work/models").exists()

    # The audit alone gets past them.
    assert "Nothing was trained" in study.run("audit")
    assert findings(study) == unusable | leaks
    assert not (tmp_path / "results/work/models").exists()

    # Left out, they are counted, and the leaked clip is on one side of each score.
    study.config["unusable"] = "leave_out"
    assert "Nothing was trained" not in study.run("results/tables/audit.csv")
    assert findings(study) == unusable | leaks | {inverted}
    assert study.table("left_out")["left_out"].tolist() == [1, 1, 1]
    pairs = study.table("pairs").set_index(["train", "test"])
    assert pairs["items"][[("a", "b"), ("b", "a"), ("c", "a")]].tolist() == [18, 18, 19]
    assert study.jobs("results/tables/audit.csv") == []

    # An early table is never taken for the whole one, and trains nothing again.
    study.run("audit")
    assert inverted not in findings(study)
    assert study.counts("results/tables/audit.csv") == {"write_spec": 1, "tabulate_audit": 1}

    # Nor does the earlier pass let a stricter setting through.
    study.config["unusable"] = "stop"
    assert "3 items cannot be used" in study.run("results/tables/audit.csv", succeeds=False)
