"""What an experiment recognises: classes or ratings. A task owns its targets and measures."""

from crossemo.tasks.classes import Classes
from crossemo.tasks.ratings import Ratings
from crossemo.tasks.task import Goal, Task

__all__ = ["CLASSIFICATION", "REGRESSION", "TASKS", "Goal", "Task", "task_of"]

CLASSIFICATION, REGRESSION = Classes(), Ratings()
TASKS: dict[str, Task] = {task.name: task for task in (CLASSIFICATION, REGRESSION)}


def task_of(goal: Goal) -> Task:
    return CLASSIFICATION if goal.classes else REGRESSION
