"""The results with which a run ends."""

from collections.abc import Callable

from crossemo.planning.plan import Plan
from crossemo.planning.results import AUDIT_SUMMARY, REPORT, SUMMARY


def closing_words(plan: Plan, is_asked: Callable[[str], bool], audits: bool) -> str:
    """`is_asked` says whether the run's targets include a file."""
    report, summary, audit = (plan.results / name for name in (REPORT, SUMMARY, AUDIT_SUMMARY))
    if is_asked(str(report)):
        # Where only the page was asked for, the summary is still in its job's folder.
        copies = (one for one in (summary, plan.outputs[str(summary)].source) if one.exists())
        text = next((one.read_text(encoding="utf-8") for one in copies), "")
        return f"{text}\nReport: {report.absolute()}"
    return audit.read_text(encoding="utf-8").rstrip() if audits or is_asked(str(audit)) else ""
