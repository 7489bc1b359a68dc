import logging
from pathlib import Path

from crossemo.audit.examination import examine
from crossemo.audit.publishing import publish
from crossemo.corpora.remarks import read_remarks
from crossemo.export import read_csv
from crossemo.job import Spec, run
from crossemo.storage import read_columns


def main(
    spec: Spec, audio: list[Path], labels: list[Path], remarks: list[Path], pairs: Path | None
) -> None:
    audit = examine(
        spec,
        audio={path.stem: read_columns(path) for path in audio},
        labels={path.stem: read_columns(path) for path in labels},
        remarks=read_remarks(remarks),
        pairs=read_csv(pairs)[1] if pairs else [],
    )
    logging.warning("\n%s", publish(audit))


if __name__ == "__main__":
    run(main)
