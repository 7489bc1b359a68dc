"""The terminal's parts, with a clock and messages of the test's making."""

import logging
from pathlib import Path
from types import SimpleNamespace

import pytest

from crossemo import progress
from crossemo.planning.jobs import Needs
from crossemo.planning.plan import Plan, Planned
from crossemo.terminal import STYLE_VARIABLE, screens, stages
from crossemo.terminal.job_logs import JobLog
from crossemo.terminal.session import Session

JOBS = {
    "load": ("load_extractor", 0),
    "long": ("extract_features", 900),
    "short": ("extract_features", 100),
}


@pytest.fixture
def plan(tmp_path):
    jobs = {
        name: Planned(
            rule=rule,
            spec={"title": name},
            code="",
            upstream=["load"] * (name != "load"),
            needs=Needs(seconds=seconds),
            done=False,
        )
        for name, (rule, seconds) in JOBS.items()
    }
    (tmp_path / "logs/extract_features").mkdir(parents=True)
    return Plan.model_construct(results=tmp_path, jobs=jobs, outputs={})


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=1.0)
    for module in (stages, screens, progress):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def test_progress_is_by_audio_and_the_time_left_follows_the_pace(plan, clock, caplog):
    course = stages.Course(plan)
    course.expect(["long", "short"])
    course.start(task := course.tasks["long"])
    caplog.set_level(logging.DEBUG, "crossemo")
    inside = progress.Progress()
    for _ in range(500):
        clock.seconds += 1.8
        inside.advance(1 / 1000)
    task.log.write_text("".join(f"DEBUG: {one}\n" for one in caplog.messages))
    task.done = JobLog(task.log).progress
    assert len(caplog.messages) <= 50
    assert course.stages[0].state in ("44 % of the audio", "45 % of the audio")
    # Half of the long job took twice its estimate, and 550 estimated seconds are left.
    assert course.times in [f"15 min 0 s so far, about {n} min left" for n in (18, 19)]


def test_a_job_whose_clips_were_cached_does_not_set_the_pace(plan, clock):
    course = stages.Course(plan)
    course.expect(["long", "short"])
    course.start(course.tasks["long"])
    clock.seconds += 1
    course.end(course.tasks["long"], failed=False)
    assert course.times == "1 s so far, about 2 min left"
    course.start(course.tasks["short"])
    clock.seconds += 40
    assert course.times == "41 s so far, about 1 min left"


def test_a_run_of_a_week_writes_few_lines_to_a_file(plan, clock, capsys):
    course, screen = stages.Course(plan), screens.Lines()
    course.expect(["long"])
    course.start(course.tasks["long"])
    for clock.seconds in range(1, 7 * 86_400, 20):
        screen.update(course)
    assert 10 < len(capsys.readouterr().err.splitlines()) < 30


def message(text="", level=logging.INFO, **fields):
    return logging.makeLogRecord({"msg": text, "levelno": level} | fields)


def test_a_cluster_job_that_is_killed_is_named_and_its_retry_ends_well(plan, monkeypatch, capsys):
    monkeypatch.setenv(STYLE_VARIABLE, "stages")
    session = Session(dry=False)
    session.planned(plan)
    session.results = lambda: "the scores"
    session.begin(["long"])
    Path(plan.log_of("long")).write_text("DEBUG: progress 4 %\nevil\x1b[2J.wav\n")
    for record in [
        message(event="job_info", jobid=7, output=["long"]),
        message("Job 7 has been submitted with SLURM jobid 31"),
        message(
            "Error", logging.ERROR, event="job_error", jobid=7, rule_msg="status: OUT_OF_MEMORY"
        ),
        message(event="job_info", jobid=7, output=["long"]),
        message(event="job_finished", job_id=7),
        message("Complete log(s): run.log"),
    ]:
        session.hear(record)
    session.finish()
    shown = capsys.readouterr()
    assert shown.err.startswith("crossemo: extract_features of long was ended")
    assert "OUT_OF_MEMORY" in shown.err and "1 job done" in shown.err
    assert "\x1b" not in shown.err and "submitted" not in shown.err
    assert shown.out == "\nthe scores\n"
