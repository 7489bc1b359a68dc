import logging
from pathlib import Path

from crossemo.atomic import write_text
from crossemo.audit.examination import examine_sound
from crossemo.audit.findings import UNUSABLE
from crossemo.audit.publishing import LEFT_OUT, publish_early
from crossemo.audit.summary import list_unusable
from crossemo.errors import InputError
from crossemo.job import Spec, run
from crossemo.storage import read_columns
from crossemo.wording import counted


def main(spec: Spec, audio: list[Path], passed: Path) -> None:
    audit = examine_sound(spec, {path.stem: read_columns(path) for path in audio})
    if unusable := audit.of_kind(UNUSABLE):
        if not audit.leave_out:
            publish_early(audit)
            raise InputError(list_unusable(audit))
        logging.warning(
            "crossemo: leaving out %s; see %s", counted(len(unusable), "item"), LEFT_OUT
        )
    write_text(passed, "")


if __name__ == "__main__":
    run(main)
