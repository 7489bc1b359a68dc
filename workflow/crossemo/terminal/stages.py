"""The jobs of a run by stage: how far each has come, and how long the rest may take."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from crossemo.planning.plan import Plan

# Each with the rules that open it. Any other job is in the latest stage of those before it.
STAGES = {
    "Corpora": (),
    "Audit": ("inspect_audio",),
    "Features": ("load_extractor", "merge_features", "import_features", "adopt_features"),
    "Training": ("name_goals", "train_model", "import_predictions"),
    "Fusion": ("assign_folds", "fit_mixture"),
    "Report": ("score_pairs", "score_fusion", "describe_corpora"),
}
# Their seconds grow with their audio, so their progress is that of the audio.
LISTENING = ("inspect_audio", "extract_features", "extract_on_gpu")
# What a job takes beside its estimate.
START_SECONDS = 0.3
# So much work is taken to go as estimated, which steadies the first guesses of the time left.
PRIOR_SECONDS = 5
# No machine does a job in this share of its estimate.
CACHED = 0.02


@dataclass
class Task:
    rule: str
    title: str
    log: Path
    # As estimated.
    seconds: float
    done: float = 0
    failed: bool = False
    started: float | None = None
    ended: float | None = None

    @property
    def is_running(self) -> bool:
        return self.started is not None and self.ended is None

    @property
    def work_done(self) -> float:
        """In estimated seconds. A job that has not said how far it is goes as estimated."""
        return self.done * self.seconds or min(self.spent, self.seconds / 2)

    @property
    def was_cached(self) -> bool:
        """It ended so soon that the cache had its clips, which says nothing about the pace."""
        return self.rule in LISTENING and self.done == 1 and self.spent < CACHED * self.seconds

    @property
    def spent(self) -> float:
        return (self.ended or time.monotonic()) - self.started if self.started else 0


@dataclass
class Stage:
    name: str
    tasks: list[Task] = field(default_factory=list)

    @property
    def finished(self) -> int:
        return sum(bool(task.ended) and not task.failed for task in self.tasks)

    @property
    def is_done(self) -> bool:
        return self.finished == len(self.tasks)

    @property
    def done(self) -> float:
        return _part_done(self.tasks)

    @property
    def spent(self) -> float:
        """From its first start to its last end."""
        begun = [(one.started, one.started + one.spent) for one in self.tasks if one.started]
        return max(end for _, end in begun) - min(begun)[0] if begun else 0

    @property
    def work_left(self) -> float:
        """In seconds of one core, at the pace that its jobs have shown."""
        paced = [task for task in self.tasks if not task.was_cached]
        done, spent = sum(task.work_done for task in paced), sum(task.spent for task in paced)
        left = sum(task.seconds for task in paced) - done
        return left * (spent + PRIOR_SECONDS) / (done + PRIOR_SECONDS)

    @property
    def state(self) -> str:
        if failed := sum(task.failed for task in self.tasks):
            return f"{failed} failed"
        if self.is_done:
            return f"done in {duration(self.spent)}"
        listening = [task for task in self.tasks if task.rule in LISTENING]
        if not any(task.started for task in self.tasks):
            return "waiting"
        if listening and (heard := _part_done(listening)) < 1:
            return f"{100 * heard:.0f} % of the audio"
        return f"{self.finished} of {len(self.tasks)} jobs"


class Course:
    """The jobs that a run has to do, by their folders."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.tasks, self.began = plan, dict[str, Task](), time.monotonic()
        self._stages, self._places, self._at_once = list(map(Stage, STAGES)), dict[str, int](), 1
        opened = {rule: place for place, rules in enumerate(STAGES.values()) for rule in rules}
        for folder, job in plan.jobs.items():
            earlier = (self._places[one] for one in job.upstream)
            self._places[folder] = max([opened.get(job.rule, 0), *earlier])

    def expect(self, folders: Iterable[str]) -> None:
        for folder in folders:
            if (job := self.plan.jobs.get(folder)) and folder not in self.tasks:
                seconds = START_SECONDS + job.needs.seconds
                task = Task(job.rule, job.spec["title"], self.plan.log_of(folder), seconds)
                self.tasks[folder] = task
                self._stages[self._places[folder]].tasks.append(task)

    def start(self, task: Task) -> None:
        task.started, task.ended, task.failed, task.done = time.monotonic(), None, False, 0
        self._at_once = max(self._at_once, len(self.running))

    def end(self, task: Task, failed: bool) -> None:
        task.ended, task.failed, task.done = time.monotonic(), failed, float(not failed)

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in self._stages if stage.tasks]

    @property
    def running(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.is_running]

    @property
    def times(self) -> str:
        spent, left = time.monotonic() - self.began, sum(one.work_left for one in self.stages)
        return (
            f"{duration(spent)} so far, about {duration(left / self._at_once, roughly=True)} left"
        )


def duration(seconds: float, roughly: bool = False) -> str:
    if seconds < (57.5 if roughly else 59.5):
        return f"{max(5, 5 * round(seconds / 5)) if roughly else max(1, round(seconds))} s"
    if seconds >= 3600:
        return "{} h {} min".format(*divmod(round(seconds / 60), 60))
    minutes, rest = divmod(round(seconds), 60)
    return f"{round(seconds / 60)} min" if roughly else f"{minutes} min {rest} s"


def _part_done(tasks: list[Task]) -> float:
    return sum(task.done * task.seconds for task in tasks) / sum(task.seconds for task in tasks)
