"""What the audit reports, and the corpus that it looks at."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

# In the order of the table.
UNUSABLE, LEAK, SUSPECT = KINDS = ("unusable", "leak", "suspect")
MOST_NAMED = 3


class Finding(NamedTuple):
    """A row of `audit.csv`. `item` is empty where it is about the whole corpus."""

    corpus: str
    item: str
    finding: str
    detail: str
    kind: str = SUSPECT


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    # Each corpus's number of items, usable or not.
    items: dict[str, int]
    synthetic: list[str]
    leave_out: bool
    # What this audit could not look at.
    caveat: str = ""

    def of_kind(self, kind: str) -> list[Finding]:
        return sorted(finding for finding in self.findings if finding.kind == kind)


@dataclass(frozen=True)
class Corpus:
    """By item, its labels and what `inspect_clips` noted; for usable items only."""

    name: str
    items: dict[str, dict[str, Any]]

    def count(self, column: str) -> Counter[Any]:
        return Counter(row[column] for row in self.items.values())


def some_of(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - MOST_NAMED:,} more" if len(listed) > MOST_NAMED else ""
    return ", ".join(listed[:MOST_NAMED]) + more
