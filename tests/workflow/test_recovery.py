"""However a run is cut short, the next one ends with the tables of an undisturbed run."""

import os
import resource
import signal
import time

import pytest

from harness import tiny_study

# One stage of each kind, in the order that they run.
STAGES = [
    "write_spec",
    "inspect_audio",
    "extract_features",
    "merge_features",
    "train_model",
    "predict_pair",
    "score_pairs",
]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("undisturbed"))
    study.run("tables")
    return study.table_bytes()


def test_kill_9_at_every_stage(tmp_path, undisturbed):
    study = tiny_study(tmp_path)
    for stage in STAGES:
        with study.start("tables", "--cores=1", start_new_session=True) as driver:
            assert any(line.strip().endswith(f"rule {stage}:") for line in driver.stdout), stage
            time.sleep(0 if stage == "write_spec" else 0.15)
            os.killpg(driver.pid, signal.SIGKILL)
        study.run("--unlock")
    study.run("tables")
    assert study.table_bytes() == undisturbed


def test_a_write_that_fails_half_way_leaves_nothing_to_trust(tmp_path, undisturbed):
    def no_room_for_features():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    study = tiny_study(tmp_path)
    driver = study.start("features", "--quiet=rules", preexec_fn=no_room_for_features)
    printed = driver.communicate()[0]
    assert driver.returncode
    assert "File too large" in printed
    assert not [file for file in tmp_path.glob("results/features/**/*") if file.is_file()]
    study.run("tables")
    assert study.table_bytes() == undisturbed
