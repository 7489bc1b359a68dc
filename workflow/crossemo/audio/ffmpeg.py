"""Lossy audio and video files, decoded by the FFmpeg libraries inside PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

import av
import numpy as np

from crossemo.audio.stream import BLOCK_SAMPLES, AudioFault, Stream

# A playlist can wear any ending, and FFmpeg would follow it to other files and to addresses.
SELF_CONTAINED = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dv,eac3,flac,flv,matroska,mov,mp3,"
    "mpeg,mpegts,mxf,nistsphere,ogg,shn,tta,w64,wav,wv",
    "protocol_whitelist": "none",
}
# Tags before and after the audio of an MP3 arrive as packets that do not decode.
STRAY_PACKETS = 2


@contextmanager
def open_with_ffmpeg(file: BinaryIO) -> Iterator[Stream]:
    """The first audio track of a file."""
    file.seek(0)
    try:
        with av.open(file, "r", container_options=SELF_CONTAINED, metadata_errors="ignore") as box:
            if not box.streams.audio:
                raise AudioFault("undecodable", "has no audio track")
            track = box.streams.audio[0]
            frames = _frames(box, track)
            if (first := next(frames, None)) is None:
                raise AudioFault("empty", "holds no samples")
            seconds = box.duration / av.time_base if box.duration else None
            blocks = _blocks(first, frames)
            yield Stream(first.sample_rate, first.layout.nb_channels, seconds, blocks)
    except (av.FFmpegError, OSError) as error:
        raise AudioFault("undecodable", "is in no known audio format, or is damaged") from error


def _frames(box: av.container.InputContainer, track: av.AudioStream) -> Iterator[av.AudioFrame]:
    seconds, failures, gap = 0.0, 0, False
    for packet in box.demux(track):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            failures, gap, frames = failures + 1, seconds > 0, []
        if failures > STRAY_PACKETS or (gap and frames):
            raise AudioFault("undecodable", f"is damaged after {seconds:.2f} s")
        for frame in frames:
            seconds += frame.samples / frame.sample_rate
            yield frame


def _blocks(first: av.AudioFrame, others: Iterator[av.AudioFrame]) -> Iterator[np.ndarray]:
    rate, channels = first.sample_rate, first.layout.nb_channels
    # It converts the sample type alone; the rate and the channels stay.
    converter = av.AudioResampler(format="flt", frame_size=BLOCK_SAMPLES // channels)
    for frame in chain([first], others, [None]):
        try:
            if frame and (frame.sample_rate, frame.layout.nb_channels) != (rate, channels):
                raise ValueError
            converted = converter.resample(frame)
        except ValueError as error:
            raise AudioFault("undecodable", "changes its rate or channels part way") from error
        for block in converted:
            yield block.to_ndarray().reshape(-1, channels)
