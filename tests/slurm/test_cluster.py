"""The workflow through real Slurm, which cluster.sh starts."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import yaml

from harness import Study, copy_project, install_wheel, tiny_study

SLURM = ("--profile", "slurm")
# Only how often the driver looks differs from a user's run.
QUICK = (*SLURM, "--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1")
FEATURES = "results/features/emo_large/a.parquet"


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def queued():
    return slurm("squeue", "--noheader", "--format=%i").split()


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


@contextmanager
def held_queue():
    slurm("scontrol", "update", "PartitionName=main", "State=DOWN")
    try:
        yield
    finally:
        slurm("scontrol", "update", "PartitionName=main", "State=UP")


def in_a_clone(study):
    copy_project(study.folder)
    study.launcher = (sys.executable, "-m", "snakemake")
    return study


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("local"))
    study.run("tables")
    return study.table_bytes()


def test_both_studies_equal_a_local_run_in_a_clone_with_an_awkward_path(tmp_path):
    local = tiny_study(tmp_path / "local")
    rated = {name: {"recipe": f"demo_{name}"} for name in ("couples", "improv")}
    local.config["corpora"] |= rated
    local.config["experiments"]["paper"]["corpora"] = ["a", "b"]
    local.config["experiments"]["fused"] = {
        "study": "fusion",
        "corpora": list(rated),
        "dimensions": ["arousal"],
        "folds": 2,
        "inner_folds": 2,
        "mixture": {"components": 4, "frames": 2000},
    }
    cluster = in_a_clone(local.copy(tmp_path / "mon étude"))
    local.run()
    printed = cluster.run(*SLURM)
    assert re.search(r"submitted with SLURM jobid .*rule_train_model", printed)
    assert re.search(r"submitted with SLURM jobid .*rule_fit_mixture", printed)
    assert len(cluster.table("fusion")) >= 20
    assert cluster.table_bytes() == local.table_bytes()
    assert cluster.jobs(*SLURM) == []


def test_an_installed_wheel_submits_from_any_folder(tmp_path, local_tables):
    study = tiny_study(tmp_path / "work")
    study.launcher = (install_wheel(tmp_path / "environment") / "crossemo", "run")
    assert "submitted with SLURM jobid" in study.run("tables", *QUICK)
    assert study.table_bytes() == local_tables


def test_a_job_killed_for_memory_succeeds_on_retry(tmp_path):
    study = in_a_clone(tiny_study(tmp_path, features="emo_large"))
    # The job outgrows the rule's own first request, and fits into the second.
    script = tmp_path / "workflow/scripts/merge_features.py"
    ballast = "import time\nballast = b'x' * (550 << 20)\ntime.sleep(4)\n"
    script.write_text(ballast + script.read_text())
    printed = study.run(FEATURES, *QUICK)
    asked = re.findall(
        r"^rule merge_features:\n(?:    .*\n)*?.*mem_mb=(\d+)", printed, re.MULTILINE
    )
    assert int(asked[1]) == pytest.approx(2 * int(asked[0]), abs=2)
    logs = tmp_path.glob(".snakemake/slurm_logs/rule_merge_features/**/*.log")
    assert any("exceeded memory limit" in log.read_text().lower() for log in logs)
    assert (tmp_path / FEATURES).exists()


def test_a_rerun_completes_after_scancel(tmp_path, local_tables):
    study = in_a_clone(tiny_study(tmp_path))
    with (tmp_path / "driver.log").open("w") as log:
        driver = study.start("tables", *QUICK, "--retries=0", stdout=log)
        wait_until(lambda: "RUNNING" in slurm("squeue", "--noheader", "--format=%T"))
        slurm("scancel", *queued())
        assert driver.wait(300) != 0
    assert not study.table_bytes()
    study.run("tables", *QUICK)
    assert study.table_bytes() == local_tables


def test_a_config_edited_while_jobs_are_queued_mislabels_nothing(tmp_path, local_tables):
    study = in_a_clone(tiny_study(tmp_path))
    edited = Study(tmp_path, yaml.safe_load(yaml.safe_dump(study.config)), study.launcher)
    edited.config["corpora"] = {
        "a": study.config["corpora"]["b"],
        "b": study.config["corpora"]["a"],
    }
    edited.config["experiments"]["paper"] |= {"features": "emobase", "svm": {"c": 1e-4}}
    with (tmp_path / "driver.log").open("w") as log:
        with held_queue():
            driver = study.start("tables", *QUICK, stdout=log)
            wait_until(queued)
            assert edited.jobs()
        assert driver.wait(600) == 0
    assert study.table_bytes() == local_tables
    assert not (tmp_path / "results/features/emobase").exists()
    assert edited.counts("tables")["train_model"] == 2
