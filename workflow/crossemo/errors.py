"""The error that users can mend, and its wording."""

from collections.abc import Iterable
from difflib import get_close_matches

from crossemo.wording import some_of

# Beside a likely choice, a long list of the others is noise.
MOST_CHOICES_BESIDE_NEAREST = 12
MOST_CHOICES = 40
# One slip in four letters. Below it lie pairs such as `emovo` and `nemo`.
NEAR = 0.75


class InputError(Exception):
    """A fault in a config, sheet or corpus. It is shown as its message, without a traceback."""


def nearest(name: object, choices: Iterable[object]) -> str | None:
    """The choice that `name` is likely a slip for, if there is one."""
    valid, typed = {str(choice).lower(): str(choice) for choice in choices}, str(name).lower()
    # In a short word, two swapped letters alone fall below the limit.
    swaps = (typed[:n] + typed[n + 1] + typed[n] + typed[n + 2 :] for n in range(len(typed) - 1))
    close = get_close_matches(typed, valid, n=1, cutoff=NEAR)
    if not close and len(typed) < 5:
        close = [swap for swap in swaps if swap in valid]
    return valid[close[0]] if close else None


def unknown(kind: str, name: object, choices: Iterable[object]) -> str:
    """Name something that is not known, with the nearest valid choice or else the choices."""
    valid = list(dict.fromkeys(map(str, choices)))
    message = f"unknown {kind} {str(name)!r}"
    if near := nearest(name, valid):
        message += f"; the nearest is {near!r}"
    if valid and (not near or 1 < len(valid) <= MOST_CHOICES_BESIDE_NEAREST):
        message += f" (choices: {some_of(valid, MOST_CHOICES)})"
    return message
