"""The `crossemo` command."""

import argparse
import os
import sys
from pathlib import Path

from crossemo.provenance import PROJECT


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="crossemo", description="Cross-corpus speech emotion research."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "run",
        add_help=False,
        help="run a study (--configfile study.yaml) or the demo; arguments pass to Snakemake",
    )
    if sys.argv[1:2] == ["run"]:
        os.execv(sys.executable, snakemake_command(sys.argv[2:]))
    parser.parse_args()


def snakemake_command(arguments: list[str]) -> list[str]:
    """Snakemake on the packaged workflow. A `slurm` folder of the user's goes before ours."""
    if not Path("slurm/config.yaml").is_file():
        ours = str(PROJECT / "profiles" / "slurm")
        spelled = [
            word
            for argument in arguments
            for word in (argument.split("=") if argument == "--profile=slurm" else [argument])
        ]
        arguments = [
            ours if (before, word) == ("--profile", "slurm") else word
            for before, word in zip(["", *spelled], spelled, strict=False)
        ]
    snakefile = f"--snakefile={PROJECT / 'Snakefile'}"
    return [sys.executable, "-m", "snakemake", snakefile, *arguments]
