"""Pins every dependency in requirements.txt, and writes the conda environment from those pins.

Run by `make pins`. It keeps the pins that still fit; arguments such as `--upgrade` pass to uv.
"""

import subprocess
import sys
from pathlib import Path

PINS = Path("envs/requirements.txt")
ENVIRONMENT = Path("envs/crossemo.yaml")
# Which of these torch needs depends on the build that a platform gets, and torch pins them itself.
GPU_LIBRARIES = ("cuda-", "nvidia-", "triton=")

PINS_HEAD = """\
# Every dependency's version, for Python 3.11 to 3.13. Written by `make pins`.
# It serves as a constraints file, so a line here installs nothing by itself.
"""
ENVIRONMENT_HEAD = """\
# For --software-deployment-method conda. Written by `make pins`, from requirements.txt.
# The pins are repeated because Snakemake resolves a relative path from .snakemake/conda/.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
"""


def resolve(*options: str) -> list[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", *options]
    plain = ["--python-version=3.11", "--no-header", "--no-annotate", "--quiet"]
    subprocess.run([*command, *plain, f"--output-file={PINS}"], check=True)
    return [line for line in PINS.read_text().splitlines() if not line.startswith(GPU_LIBRARIES)]


if __name__ == "__main__":
    everything = resolve("--all-extras", "--universal", *sys.argv[1:])
    for_jobs = resolve()
    PINS.write_text(PINS_HEAD + "".join(f"{line}\n" for line in everything))
    ENVIRONMENT.write_text(ENVIRONMENT_HEAD + "".join(f"      - {line}\n" for line in for_jobs))
