"""Counts and long lists, as messages and the report spell them."""

from collections.abc import Sequence

LONGEST_QUOTE = 120


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def some_of(names: Sequence[str], most: int = 3, quoted: bool = False) -> str:
    """The first few, and how many more there are."""
    shown = ", ".join(repr(name[:LONGEST_QUOTE]) if quoted else name for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def examples(names: Sequence[str]) -> str:
    """Some of a user's files or cells."""
    return some_of(names, 5, quoted=True)


def megabytes(size: float) -> str:
    return f"{size / 1000:.1f} GB" if size >= 1000 else f"{size:.{int(size < 10)}f} MB"


def printable(line: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
