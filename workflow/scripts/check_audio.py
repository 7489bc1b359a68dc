from pathlib import Path

from crossemo.atomic import write_text
from crossemo.errors import InputError
from crossemo.job import Spec, run
from crossemo.storage import read_columns


def main(spec: Spec, audio: list[Path], passed: Path) -> None:
    lines = [
        f"  {path.stem}: {item}: {detail}"
        for path in audio
        for item, problem, detail in zip(
            *read_columns(path, ["item", "problem", "detail"]).values(), strict=True
        )
        if problem
    ]
    if lines and spec["unusable"] == "stop":
        advice = "Mend them, or set `unusable: leave_out` in the config."
        raise InputError("\n".join([f"{len(lines)} items are unusable:", *lines, advice]))
    write_text(passed, "")


if __name__ == "__main__":
    run(main)
