"""What a run shows: its stages, then its warnings, then its results.

Snakemake's logger plugin sets the variable below. With `snakemake`, or without the plugin,
Snakemake and the jobs write to the terminal themselves. Otherwise it is `stages`, `plain` for the
same without colour or movement, or `quiet` for no stages at all.
"""

import os

STYLE_VARIABLE = "CROSSEMO_TERMINAL"


def style() -> str:
    return os.environ.get(STYLE_VARIABLE, "")


def is_ours() -> bool:
    return style() not in ("", "snakemake")
