"""However a run is cut short, the next one ends with the tables of an undisturbed run."""

import os
import resource
import signal
import time

import psutil
import pytest

from harness import tiny_corpus, tiny_study

# One stage of each kind, in the order that they run.
STAGES = ["read_corpus", "inspect_audio", "merge_features", "train_model", "score_pairs"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("undisturbed"))
    study.make("tables")
    return study.table_bytes()


def wait_for(driver, study, rule):
    """Until a job of the rule has begun, which its log shows."""
    while not list(study.folder.glob(f"results/logs/{rule}/*.log")):
        assert driver.poll() is None, rule
        time.sleep(0.005)


def test_kill_9_at_every_stage(tmp_path, undisturbed):
    study = tiny_study(tmp_path)
    for stage in STAGES:
        with study.start("tables", "--cores=1", stdout=None, start_new_session=True) as driver:
            wait_for(driver, study, stage)
            os.killpg(driver.pid, signal.SIGKILL)
        study.run("--unlock")
    study.run("tables")
    assert study.table_bytes() == undisturbed


@pytest.mark.parametrize("forking", [True, False])
def test_jobs_end_with_their_driver_and_a_corrected_path_counts(tmp_path, undisturbed, forking):
    study = tiny_study(tmp_path, features="egemaps")
    right = study.config["corpora"]["b"]
    study.config["forking"] = forking
    study.config["corpora"]["b"] = tiny_corpus(tmp_path / "wrong", speakers=60)
    with study.start("results/features/egemaps/b.parquet", stdout=None) as driver:
        wait_for(driver, study, "extract_features")
        jobs = psutil.Process(driver.pid).children(recursive=True)
        driver.kill()
    deadline = time.monotonic() + 60
    while any(job.is_running() and job.status() != psutil.STATUS_ZOMBIE for job in jobs):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not list(tmp_path.glob("cache/features/*/*.arrow"))

    study.run("--unlock")
    study.config["corpora"]["b"] = right
    study.config["experiments"]["paper"]["features"] = "is09"
    study.run("tables")
    assert study.table_bytes() == undisturbed


def test_a_write_that_fails_half_way_leaves_nothing_to_trust(tmp_path, undisturbed):
    def no_room_for_features():
        resource.setrlimit(resource.RLIMIT_FSIZE, (90_000, 90_000))

    study = tiny_study(tmp_path)
    driver = study.start("features", "--quiet=rules", preexec_fn=no_room_for_features)
    printed = driver.communicate()[0]
    assert driver.returncode
    assert "File too large" in printed
    assert not [file for file in tmp_path.glob("results/features/**/*") if file.is_file()]
    study.run("tables")
    assert study.table_bytes() == undisturbed
