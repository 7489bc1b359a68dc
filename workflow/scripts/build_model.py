from pathlib import Path

from crossemo.cross_corpus.heads import read_heads
from crossemo.job import Spec, run
from crossemo.recogniser.assessment import assess
from crossemo.recogniser.model import Model, Voters, save_model
from crossemo.scoring.systems import VOTE
from crossemo.scoring.truth import gather_truth
from crossemo.storage import read_columns


def main(
    spec: Spec,
    dimension: str,
    alone: list[Path],
    adapted: list[Path],
    matrices: list[Path],
    labels: list[Path],
    audio: list[Path],
    model: Path,
) -> None:
    """A vote has heads per corpus; a pool has them without each corpus, and then on all."""
    corpora = list(spec["corpora"])
    heads = [[read_heads(path)[dimension] for path in paths] for paths in (alone, adapted)]

    def voters_without(left_out: str | None) -> Voters:
        place = [*corpora, None].index(left_out)
        if spec["training"]["as"] == VOTE:
            return Voters(*(kind[:place] + kind[place + 1 :] for kind in heads))
        return Voters(*([kind[place]] for kind in heads))

    truths = gather_truth(
        *({file.stem: read_columns(file) for file in files} for files in (labels, audio))
    )
    by_corpus = {path.stem: path for path in matrices}
    scores = assess(spec["modes"], dimension, voters_without, by_corpus, truths)
    card = {"dimension": dimension, "classes": heads[0][0].classes} | spec | scores
    save_model(Model(card, voters_without(None)), model)


if __name__ == "__main__":
    run(main)
