"""The findings in sentences. A new question joins `QUESTIONS`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from crossemo.report.findings import audit, choices, fusion, leaders, levels
from crossemo.report.reading import Outcome


class Question(NamedTuple):
    """It is asked where `table` has rows, and dropped where the answer has no sentence.

    A name in backticks is set apart on the page. A gain is claimed only where a test supports it.
    """

    text: str
    table: str
    answer: Callable[[Outcome], Iterable[str]]
    # Otherwise it is asked of each experiment, and `Outcome.rows` gives only that one's.
    whole_study: bool = False


# An experiment's first answer always opens the page.
QUESTIONS = [
    Question("How well does it do?", "experiments", levels.headline_scores),
    Question("Which corpus to train on?", "training_corpora", choices.training_corpus),
    Question("Did combining corpora help?", "comparisons", choices.combining),
    Question("How good is the advice?", "advice", choices.advice),
    Question("Did selecting training items help?", "comparisons", choices.selection),
    Question("Did fusing perspectives help?", "fusion", fusion.fusion_findings),
    Question("Which experiment did best?", "comparisons", leaders.best_experiment, True),
    Question("What should be looked at?", "left_out", audit.to_look_at, True),
]


def answers(outcome: Outcome) -> dict[str, list[str]]:
    """Sentences by the question that they answer."""
    found: dict[str, list[str]] = {}
    for question in QUESTIONS:
        if question.whole_study != bool(outcome.experiment) and len(outcome.rows(question.table)):
            found.setdefault(question.text, []).extend(question.answer(outcome))
    return {text: sentences for text, sentences in found.items() if sentences}
