"""Looks at a recording's header, for the few questions that a sheet leaves open."""

from typing import NamedTuple


class Probed(NamedTuple):
    rate: int
    channels: int
    seconds: float | None


def probe(path: str) -> Probed | None:
    """None for a file that does not open. The audit says why."""
    # Imported here, since most corpora are read without numpy.
    from crossemo.audio.recordings import open_recording
    from crossemo.audio.stream import AudioFault

    try:
        with open_recording(path) as stream:
            return Probed(stream.rate, stream.channels, stream.declared_seconds)
    except AudioFault:
        return None
