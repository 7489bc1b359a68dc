"""Where the audit is written. Three rules write it: on request, on a stop, and after training."""

from pathlib import Path

from crossemo.atomic import write_text
from crossemo.audit.findings import Audit
from crossemo.audit.summary import summarise
from crossemo.audit.tables import write_tables
from crossemo.planning.specs import spec_path

TABLE = "results/tables/audit.csv"
LEFT_OUT = "results/tables/left_out.csv"
SUMMARY = "results/audit.txt"
TABLES_SPEC = "audit/tables"


def publish(audit: Audit) -> str:
    """Write the tables and the summary, and return the summary."""
    write_tables(audit, Path(TABLE), Path(LEFT_OUT))
    summary = f"{summarise(audit)}\nThe findings are in {TABLE}.\n"
    write_text(Path(SUMMARY), summary)
    return summary


def publish_early(audit: Audit) -> str:
    """Publish ahead of `tabulate_audit`, the rule that owns the files but waits for the scores."""
    # Its spec no longer describes them. Emptied, it makes the next full run write them again.
    write_text(Path(spec_path(TABLES_SPEC)), "{}\n")
    return publish(audit)
