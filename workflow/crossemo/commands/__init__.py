"""The commands of `crossemo`, but for `predict`, which is in `recogniser/`."""
