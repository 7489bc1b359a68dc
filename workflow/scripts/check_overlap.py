from itertools import combinations
from pathlib import Path

from crossemo.atomic import write_text
from crossemo.audit.duplicates import same_audio
from crossemo.fusion.checks import check_speakers, same_audio_error
from crossemo.job import Spec, run
from crossemo.storage import read_columns


def main(spec: Spec, speakers: list[Path], audio: list[Path], passed: Path) -> None:
    check_speakers(spec["kin"], {path.stem: read_columns(path)["speaker"] for path in speakers})
    found = {path.stem: read_columns(path) for path in audio}
    for one, other in combinations(found, 2):
        if pairs := same_audio(found[one], found[other]):
            raise same_audio_error((one, pairs[0][0]), (other, pairs[0][1]))
    write_text(passed, "")


if __name__ == "__main__":
    run(main)
