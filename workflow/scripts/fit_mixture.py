import logging
from functools import partial
from pathlib import Path

from crossemo.fusion.encoding import encode, fit_encoder
from crossemo.fusion.fisher import feature_names
from crossemo.fusion.vectors import write_vectors
from crossemo.job import Spec, run
from crossemo.storage import read_columns, read_frames, read_names, write_columns

logger = logging.getLogger("crossemo")


def main(
    spec: Spec, fold: int, frames: list[Path], folds: Path | None, model: Path, vectors: Path
) -> None:
    names = feature_names(read_names(frames[0])[1:], spec["mixture"]["components"])
    held_out = {}
    if folds:
        assigned = read_columns(folds)
        held_out[spec["held_out"]] = set(assigned["item"][assigned["fold"] == fold])
    if not all(held_out.values()):
        # The plan of a corpus that was yet to be downloaded had more folds than it has groups.
        write_columns(model, {"weight": []})
        write_vectors(vectors, {}, names)
        return
    readers = {path.stem: partial(read_frames, path) for path in frames}
    encoder = fit_encoder(readers, held_out, spec["seed"], **spec["mixture"])
    fit, scaler = encoder.fit, encoder.scaler
    if not fit.converged:
        logger.warning("crossemo: %s had not converged after %d iterations", model, fit.iterations)
    summary = {
        "mixture": spec["kind"],
        "corpus": spec["held_out"] or " ".join(spec["corpora"]),
        "fold": fold if folds else None,
        "frames": encoder.frames,
        "iterations": fit.iterations,
        "converged": fit.converged,
    }
    write_columns(
        model,
        {"weight": fit.mixture.weights, "mean": fit.mixture.means, "var": fit.mixture.variances},
        {"summary": summary, "scaler": [scaler.mean.tolist(), scaler.deviation.tolist()], **spec},
    )
    encoded = {name: encode(encoder, read(), **spec["fisher"]) for name, read in readers.items()}
    write_vectors(vectors, encoded, names)


if __name__ == "__main__":
    run(main)
