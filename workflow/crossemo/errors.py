"""The error that users can mend, and its wording."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 12


class InputError(Exception):
    """A fault in a config, sheet or corpus. It is shown as its message, without a traceback."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> str:
    """Name something that is not known, with the nearest valid choice."""
    valid = {str(choice).lower(): str(choice) for choice in choices}
    message = f"unknown {kind} {str(name)!r}"
    if nearest := get_close_matches(str(name).lower(), valid, n=1, cutoff=0):
        message += f"; the nearest is {valid[nearest[0]]!r}"
    if 1 < len(valid) <= MOST_CHOICES_LISTED:
        message += f" (choices: {', '.join(valid.values())})"
    return message
