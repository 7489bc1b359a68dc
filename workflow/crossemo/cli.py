"""The `crossemo` command."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from crossemo.errors import InputError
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
    _add_predict(commands)
    if sys.argv[1:2] == ["run"]:
        try:
            check_config_files(sys.argv[2:])
        except InputError as error:
            sys.exit(f"crossemo: {error}")
        os.execv(sys.executable, snakemake_command(sys.argv[2:]))
    arguments = parser.parse_args()
    # The workers take the cores. Idle BLAS threads in this process would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imported here, so that `run` and `--help` need not wait for numpy.
    from crossemo.recogniser.command import run_predict

    try:
        sys.exit(run_predict(arguments))
    except InputError as error:
        sys.exit(f"crossemo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _add_predict(commands: Any) -> None:
    predict = commands.add_parser(
        "predict",
        help="label recordings with a trained model",
        description="Label recordings, and print CSV: file, label, score, flag, error.",
        epilog="The exit status is 1 if any file got an error in place of a label.",
    )
    predict.add_argument("model", help="a folder such as results/models/best/arousal")
    predict.add_argument("audio", nargs="+", help="files, or folders to search for audio")
    predict.add_argument(
        "--adapt",
        action="store_true",
        help="adapt to the batch; only for many files of one origin that span the classes",
    )
    predict.add_argument(
        "--speaker",
        metavar="REGEX",
        help="adapt to each speaker too, whom the pattern's first group finds in a file's path",
    )
    predict.add_argument(
        "--trust",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="let the model's estimator come from this package, beside scikit-learn",
    )
    predict.add_argument("--jobs", type=int, help="worker processes (default: one per core)")
    predict.add_argument("--quiet", action="store_true", help="no progress or model summary")


def check_config_files(arguments: list[str]) -> None:
    """Snakemake parses them before any rule of ours can, and blames every fault on tabs."""
    # Imported here, so that `predict` need not wait for YAML.
    from crossemo.config_file import ENDINGS, check_spelling

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    files = parser.parse_known_args(arguments)[0].configfile
    for file in files[1:]:
        if file.suffix.lower() not in ENDINGS and (not file.is_file() or "results" in file.parts):
            raise InputError(
                f"--configfile takes every word after it as a file, and {file} is no config. "
                f"A target goes first: crossemo run {file} --configfile {files[0]}"
            )
    for file in files:
        check_spelling(file)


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
