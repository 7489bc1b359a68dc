"""What a run shows: its stages, then its warnings, then its results.

Snakemake's logger plugin sets the variable below. With `snakemake`, or without the plugin,
Snakemake and the jobs write to the terminal themselves. Otherwise it is `stages`, `plain` for the
same without colour or movement, or `quiet` for no stages at all.
"""

import io
import os
import sys

STYLE_VARIABLE = "CROSSEMO_TERMINAL"


def style() -> str:
    return os.environ.get(STYLE_VARIABLE, "")


def is_ours() -> bool:
    return style() not in ("", "snakemake")


def print_any_name() -> None:
    """Under an ASCII locale, a name with an accent must not end the command."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
