"""The workflow through real Slurm, which cluster.sh starts."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from disguise import predictions
from harness import Study, copy_project, install_wheel, tiny_encoder, tiny_study
from planted import hummed_corpus

SLURM = ("--profile", "slurm")
# Only how long the driver waits differs from a user's run.
QUICK = (
    *SLURM,
    "--slurm-init-seconds-before-status-checks=1",
    "--seconds-between-status-checks=1",
    "--latency-wait=1",
)
LINGERING = """
import time
def write(progress, *arguments, write=Progress.write):
    write(progress, *arguments)
    if len(progress.curve) == 1:
        open("lingering", "w").close()
        time.sleep(600)
Progress.write = write
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def queued(*options):
    return slurm("squeue", "--all", "--noheader", "--format=%i", *options).split()


def ended(folder):
    """Slurm's record of each job that was submitted from a folder."""
    lines = Path(os.environ["CROSSEMO_TEST_CLUSTER"], "ended").read_text().splitlines()
    own = [line for line in lines if f" WorkDir={folder} " in line]
    return [dict(re.findall(r"(?:^| )(\w+)=(\S*)", line)) for line in own]


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


@contextmanager
def held_queue():
    slurm("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    try:
        yield
    finally:
        slurm("scontrol", "update", "PartitionName=cpu", "State=UP")


@contextmanager
def driving(study, *arguments):
    """A run in the background. What it prints is shown if the test fails."""
    with study.start(*arguments, stdout=None) as driver:
        try:
            yield driver
        finally:
            driver.kill()


def in_a_clone(study):
    copy_project(study.folder)
    study.launcher = (sys.executable, "-m", "snakemake")
    # The clone's own library, as after `make install`.
    study.env["PYTHONPATH"] = str(study.folder / "workflow")
    return study


def tables_of(study, *targets):
    """From a real run, whose jobs have one thread and so sum in the order of a cluster's."""
    study.run(*targets)
    return study.table_bytes()


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    return tables_of(tiny_study(tmp_path_factory.mktemp("local")), "tables")


def test_both_studies_equal_a_local_run_with_an_awkward_path_no_home_and_a_drained_node(tmp_path):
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
    cluster.env |= {"HOME": str(cluster.folder / "Snakefile" / "home"), "XDG_CACHE_HOME": ""}
    with driving(cluster, *SLURM) as driver:
        wait_until(lambda: len({job["NodeList"] for job in ended(cluster.folder)}) > 1)
        slurm("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=test")
        try:
            assert driver.wait(900) == 0
        finally:
            slurm("scontrol", "update", "NodeName=n1", "State=RESUME")
    assert 12 <= len(ended(cluster.folder)) <= 60
    assert ended(cluster.folder)[-1]["NodeList"] != "n1"
    assert len(cluster.table("fusion")) >= 20
    assert cluster.table_bytes() == tables_of(local)
    assert {job["JobState"] for job in ended(cluster.folder)} == {"COMPLETED"}
    assert cluster.jobs(*SLURM) == []


def test_jobs_that_slurm_has_forgotten_are_noticed(tmp_path):
    study = in_a_clone(tiny_study(tmp_path))
    with driving(study, "audit", *SLURM, "--latency-wait=1") as driver:
        with held_queue():
            wait_until(lambda: len(queued()) == 2)
            driver.send_signal(signal.SIGSTOP)
            slurm("scancel", queued()[0])
        wait_until(lambda: not queued("--states=all"))
        driver.send_signal(signal.SIGCONT)
        assert driver.wait(120) == 0
    assert [job["JobState"] for job in ended(tmp_path)] == ["CANCELLED", "COMPLETED", "COMPLETED"]
    assert (tmp_path / "results/audit.txt").exists()


def test_a_forgotten_job_that_failed_says_why(tmp_path, capfd):
    study = in_a_clone(tiny_study(tmp_path, corpora=["a"], training=["within"]))
    with driving(study, "audit", *QUICK, "--retries=0") as driver:
        with held_queue():
            wait_until(queued)
            driver.send_signal(signal.SIGSTOP)
            (tmp_path / "a/s0_anger.wav").unlink()
        wait_until(lambda: not queued("--states=all"))
        driver.send_signal(signal.SIGCONT)
        assert driver.wait(120) != 0
    assert "changed or could not be read" in capfd.readouterr().out


def test_an_installed_wheel_submits_for_another_folder_without_hooks(tmp_path, local_tables):
    study = tiny_study(tmp_path / "mes données")
    study.config |= {"results": str(tmp_path / "results"), "cache": str(tmp_path / "cache")}
    commands = install_wheel(tmp_path / "environment", borrowing=True)
    outside = Study(tmp_path, study.config, (commands / "crossemo", "run"), {"PYTHONPATH": ""})
    outside.run("tables", *QUICK, "--no-hooks", "--directory", study.folder)
    assert len(ended(study.folder)) >= 6
    assert outside.table_bytes() == local_tables


def test_a_job_killed_for_memory_succeeds_on_retry(tmp_path):
    study = in_a_clone(tiny_study(tmp_path, corpora=["a"], training=["within"]))
    # The job outgrows the rule's own first request, and fits into the second.
    with (tmp_path / "workflow/crossemo/data/audit/cached.py").open("a") as module:
        module.write("import os, time\nif 'SLURM_JOB_ID' in os.environ:\n")
        module.write("    ballast = b'x' * (550 << 20)\n    time.sleep(4)\n")
    study.run("audit", *QUICK, "--slurm-keep-successful-logs")
    first, second = (int(re.findall(r"mem=(\d+)M", job["Tres"])[0]) for job in ended(tmp_path))
    assert second == pytest.approx(2 * first, abs=2)
    logs = tmp_path.glob(".snakemake/slurm_logs/rule_inspect_audio/**/*.log")
    assert any("exceeded memory limit" in log.read_text().lower() for log in logs)


def test_a_fine_tuning_that_slurm_kills_goes_on_to_the_same_predictions(tmp_path):
    corpora = {name: hummed_corpus(tmp_path / "local" / name) for name in "ab"}
    tuned = {"features": str(tiny_encoder(tmp_path / "encoder")), "percents": [100]}
    tuned |= {"train": ["a"], "test": ["b"], "learner": "finetune", "finetune": {"epochs": 2}}
    local = Study(tmp_path / "local", {"corpora": corpora, "experiments": {"tuned": tuned}})
    local.make("features")
    study = in_a_clone(local.copy(tmp_path / "cluster"))
    local.make("predictions")
    # The job lingers after its first epoch, which a job that goes on does not have.
    with (study.folder / "workflow/crossemo/models/neural/progress.py").open("a") as module:
        module.write(LINGERING)
    with driving(study, "predictions", *QUICK) as driver:
        wait_until((study.folder / "lingering").exists)
        slurm("scancel", "--signal=KILL", "--full", *queued())
        assert driver.wait(300) == 0
    assert predictions(study, "tuned")["score"].to_numpy() == pytest.approx(
        predictions(local, "tuned")["score"].to_numpy(), abs=1e-4
    )
    assert not any(study.folder.rglob("checkpoint.npz"))


def test_an_orphan_that_ends_after_the_corrected_run_changes_nothing(tmp_path, local_tables):
    study = in_a_clone(tiny_study(tmp_path, corpora=("a", "b", "wrong")))
    corpora = study.config["corpora"]
    right, corpora["b"] = corpora["b"], corpora.pop("wrong")
    with held_queue():
        with driving(study, "tables", *QUICK):
            wait_until(lambda: len(queued()) == 4)
        # Before the partition opens, since a job that has started cannot be held.
        orphans = queued()
        slurm("scontrol", "hold", ",".join(orphans))
    study.run("--unlock")
    corpora["b"] = right
    study.run("tables")
    manifest = (tmp_path / "results/manifest.json").read_bytes()
    slurm("scontrol", "release", ",".join(orphans))
    wait_until(lambda: not queued())
    assert len(ended(tmp_path)) == 4
    assert study.table_bytes() == local_tables
    study.run("tables")
    assert study.table_bytes() == local_tables
    assert (tmp_path / "results/manifest.json").read_bytes() == manifest


def test_a_config_edited_while_jobs_are_queued_mislabels_nothing(tmp_path):
    study = in_a_clone(tiny_study(tmp_path / "cluster"))
    expected = tiny_study(tmp_path / "local")
    expected.make("features")
    with driving(study, "features", *QUICK) as driver:
        with held_queue():
            wait_until(queued)
            (study.folder / "study.yaml").write_text("corpora: {a: {sheet: b/labels.csv}}")
        assert driver.wait(300) == 0
    for name in "ab":
        made = f"results/features/is09/{name}.parquet"
        assert (study.folder / made).read_bytes() == (expected.folder / made).read_bytes()


def test_only_encoders_go_to_the_gpu_partition_and_an_unusable_gpu_stops_them(tmp_path):
    study = in_a_clone(tiny_study(tmp_path, corpora=["a"], training=["within"]))
    encoder = {"features": str(tiny_encoder(tmp_path / "encoder")), "training": ["within"]}
    study.config["experiments"]["encoded"] = encoder
    study.config["gpu_partition"] = "gpu"
    site = ("--default-resources", "slurm_partition=cpu")
    printed = study.run("features", *QUICK, *site, "--retries=0", "--keep-going", succeeds=False)
    jobs = sorted((job["Partition"], job["JobState"]) for job in ended(tmp_path))
    assert jobs == [("cpu", "COMPLETED"), ("cpu", "COMPLETED"), ("gpu", "FAILED")]
    assert "this job was given a GPU and cannot use it: torch" in printed


def test_a_refused_submission_is_explained_once(tmp_path):
    site = ("--default-resources", "slurm_partition=none")
    printed = in_a_clone(tiny_study(tmp_path)).run("audit", *QUICK, *site, succeeds=False)
    assert printed.count("invalid partition specified: none") == 1
    assert "lack of memory" not in printed
