"""Cross-corpus speech emotion research."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crossemo.recogniser.labelling import predict

__all__ = ["predict"]


def __getattr__(name: str) -> object:
    """Every job imports this package, so `predict` and its libraries load on first use."""
    if name != "predict":
        raise AttributeError(f"module 'crossemo' has no attribute {name!r}")
    from crossemo.recogniser.labelling import predict

    return predict
