"""The error that users can mend, and its wording."""

from collections.abc import Iterable
from difflib import get_close_matches

from crossemo.wording import some_of

# Beside a likely choice, a long list of the others is noise.
MOST_CHOICES_BESIDE_NEAREST = 12
MOST_CHOICES = 40
# One slip in four letters. Below it lie pairs such as `emovo` and `nemo`.
NEAR = 0.75
# `corpus` and `corpora` are forms of one word.
STEM_LETTERS = 4


class InputError(Exception):
    """A fault in a config, sheet or corpus. It is shown as its message, without a traceback."""


def meant_by(name: str, choices: Iterable[str]) -> list[str]:
    """The choice that a name is so like that it is taken for a slip of the keys, if any."""
    return get_close_matches(name, list(choices), n=1, cutoff=0.8)


def nearest(name: object, choices: Iterable[object]) -> str | None:
    """The choice that `name` is likely a slip for, if there is one."""
    valid, typed = {str(choice).lower(): str(choice) for choice in choices}, str(name).lower()
    close = get_close_matches(typed, valid, n=1, cutoff=NEAR)
    if not close and len(typed) <= STEM_LETTERS:
        # In a short word, one swapped or doubled letter already falls below the limit.
        close = [
            one for one in valid if len(one) <= len(typed) <= len(one) + 1 and {*one} == {*typed}
        ]
    if not close and len(typed) >= STEM_LETTERS:
        close = [one for one in valid if one.startswith(typed[:STEM_LETTERS])]
    return valid[close[0]] if len(close) == 1 else None


def unknown(kind: str, name: object, choices: Iterable[object]) -> str:
    """Name something that is not known, with the nearest valid choice or else the choices."""
    valid = list(dict.fromkeys(map(str, choices)))
    message = f"unknown {kind} {str(name)!r}"
    if near := nearest(name, valid):
        message += f"; the nearest is {near!r}"
    if valid and (not near or 1 < len(valid) <= MOST_CHOICES_BESIDE_NEAREST):
        message += f" (choices: {some_of(valid, MOST_CHOICES)})"
    return message
