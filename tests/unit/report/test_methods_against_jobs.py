"""The Methods name a step if, and only if, a job was seen to call its code."""

import re
import sys
import threading

import pytest

from crossemo.models.registry import LEARNERS, REGISTRIES
from generated_results import text_of, write_without_figures
from planted import planted_study

METHODS = [method for methods in REGISTRIES.values() for method in methods.values()]
CODE = {
    call.__code__: method
    for method in METHODS
    for key in ("parts", "merits", "adapt", "fit")
    if (call := vars(method).get(key))
}
# Steps that no method declares: their function, when its arguments make it act, and their words.
UNDECLARED = [
    ("spread_corpora", lambda call: len(set(call["corpora"])) > 1, "corpora were moved apart"),
    ("item_weights", lambda call: call["data"].has_classes, "an item of a class of n items"),
    ("item_weights", lambda call: len(set(call["data"].corpora)) > 1, "corpus weighed alike"),
    ("tune_ridge", lambda call: len(call["penalties"]) > 1, "penalty was chosen among"),
    ("as_quadrants", bool, "quadrants of their plane"),
    ("by_category", bool, "Each emotion category within a class"),
    ("softened", bool, "soft labels"),
    ("keep_share", bool, "we kept the"),
    ("p_of_one_sign", bool, "partial conjunction test"),
    ("discoveries", bool, "false discovery rate"),
    ("_of_dimension", bool, "were advised"),
    ("_by_class", bool, "rank-correlated with the column"),
    ("inflation", lambda call: call["self"].folds > 1, "Nadeau and Bengio"),
]
STUDIES = {
    "paper": {"learner": "svm", "percents": [50, 100], "descriptors": True, "advice": True},
    "preset": {"preset": "best"},
    "rated": {"task": "regression", "corpora": ["a"], "ridge": {"penalties": [0.001]}},
    "column": {"train": ["a", "b"], "test": ["c"], "selector": {"column": "fold"}, "percents": [50]}
    | {"normalisation": "speaker", "adaptation": "self_training", "soft_labels": True},
    "neural": pytest.param(
        {"preset": "best", "learner": "neural", "neural": {"frames": False, "epochs": 1}}
        | {"train": ["a", "b"], "test": ["c"], "adaptation": "mmd"},
        marks=pytest.mark.embeddings,
    ),
}


def words_of(method):
    """The longest part of its sentence that no setting fills."""
    return max(re.split(r"\{\w+\}", method.sentence.rstrip(".")), key=len)


def steps_that_ran(study):
    """The words for each step that the jobs behind the tables took."""
    seen, functions = set(), {name for name, *_ in UNDECLARED}

    def watch(frame, event, argument):
        code = frame.f_code
        if event != "call" or "crossemo" not in code.co_filename:
            return
        if code in CODE:
            seen.add(words_of(CODE[code]))
        elif code.co_name == "fit" and hasattr(model := frame.f_locals.get("self"), "sentence"):
            seen.add(words_of(LEARNERS[model.name]))
        elif code.co_name in functions:
            steps = (step for step in UNDECLARED if step[0] == code.co_name)
            seen.update(words for _, acts, words in steps if acts(frame.f_locals))

    def watch_job(rule, job):
        assert threading.current_thread() is not threading.main_thread()
        sys.setprofile(watch)

    study.make("tables", doctor=watch_job)
    return seen


@pytest.mark.parametrize("experiment", STUDIES.values(), ids=STUDIES)
def test_the_methods_omit_no_step_and_add_none(tmp_path, experiment):
    study = planted_study(tmp_path, only={"dimensions": "arousal"} | experiment)
    ran = steps_that_ran(study)
    methods = text_of(write_without_figures(study), "methods").lower()
    known = {words for *_, words in UNDECLARED} | {words_of(m) for m in METHODS if m.sentence}
    assert len(ran) >= 3
    assert {words for words in known if words.lower() in methods} == ran
