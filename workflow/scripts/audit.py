import json
import logging
from pathlib import Path

from write_labels import read_fetched

from crossemo.audit.examination import examine
from crossemo.audit.findings import UNUSABLE
from crossemo.audit.publishing import publish_early
from crossemo.audit.summary import list_unusable
from crossemo.corpora.remarks import read_remarks
from crossemo.job import Spec, run
from crossemo.storage import read_columns


def main(spec: Spec, audio: list[Path], remarks: list[Path], label_specs: list[Path]) -> None:
    # Label files wait for `check_audio`, which an audit of broken corpora would never pass.
    labels = {}
    for path in label_specs:
        own, folder = json.loads(path.read_bytes()), spec["folders"][path.stem]
        labels[path.stem] = read_fetched(own, path.stem, Path(folder)) if folder else own["labels"]
    inspected = {path.stem: read_columns(path) for path in audio}
    audit = examine(spec, inspected, labels, read_remarks(remarks), None)
    if audit.of_kind(UNUSABLE) and not audit.leave_out:
        logging.warning("\n%s", list_unusable(audit))
    logging.warning("\n%s", publish_early(audit))


if __name__ == "__main__":
    run(main)
