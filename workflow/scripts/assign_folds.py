from pathlib import Path

from crossemo.audit.duplicates import same_audio
from crossemo.fusion.checks import check_folds, same_audio_error
from crossemo.fusion.folds import assign_folds
from crossemo.fusion.joining import for_items
from crossemo.job import run
from crossemo.storage import read_columns, write_columns


def main(corpus: str, fold_count: int, speakers: Path, audio: Path, folds: Path) -> None:
    found = read_columns(audio)
    problems = zip(found["item"], found["problem"], strict=True)
    who = for_items(read_columns(speakers), sorted(item for item, fault in problems if not fault))
    group_of = dict(zip(who["item"], who["group"], strict=True))
    for one, other in same_audio(found, found):
        if group_of[one] != group_of[other]:
            raise same_audio_error((corpus, one), (corpus, other))
    assigned = assign_folds(who["group"], fold_count)
    check_folds(corpus, list(who["group"]), assigned, inner_search=False)
    write_columns(folds, {"item": who["item"], "group": who["group"], "fold": assigned})


if __name__ == "__main__":
    run(main)
