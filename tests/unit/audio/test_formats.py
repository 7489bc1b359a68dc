import struct

import av
import numpy as np
import pytest
import soundfile
import soxr

from recordings import decode, encode, steps, voice, write

SOUNDFILE_LOSSLESS = [
    ("WAV", "PCM_16"),
    ("WAV", "PCM_24"),
    ("WAV", "PCM_32"),
    ("WAV", "FLOAT"),
    ("WAV", "DOUBLE"),
    ("WAVEX", "PCM_24"),
    ("RF64", "PCM_16"),
    ("W64", "PCM_16"),
    ("FLAC", "PCM_16"),
    ("FLAC", "PCM_24"),
    ("AIFF", "PCM_16"),
    ("AIFF", "FLOAT"),
    ("AU", "PCM_16"),
    ("CAF", "PCM_16"),
    ("NIST", "PCM_16"),
]
FFMPEG_LOSSLESS = [
    ("ipod", "alac", False),
    ("avi", "pcm_s16le", True),
    ("matroska", "flac", True),
    ("mov", "pcm_s24le", True),
    ("ogg", "flac", False),
]
LOSSY = [
    ("mp3", "libmp3lame", False),
    ("wav", "libmp3lame", False),
    ("ipod", "aac", False),
    ("adts", "aac", False),
    ("mp4", "aac", True),
    ("avi", "libmp3lame", True),
    ("ogg", "libopus", False),
    ("webm", "libopus", False),
    ("asf", "wmav2", False),
]


def by_the_method(samples, rate):
    mono = samples.mean(axis=1) if samples.ndim == 2 else samples
    mono = mono if rate == 16_000 else soxr.resample(mono, rate, 16_000)
    return np.clip(np.rint(mono * 32_768.0), -32_768, 32_767).astype(np.int16)


def likeness(decoded, original):
    """The correlation at the best lag, since codecs delay the sound."""
    size = len(decoded) + len(original)
    a, b = decoded.astype(float), original.astype(float)
    lags = np.fft.irfft(np.fft.rfft(a, size) * np.fft.rfft(b, size).conj())
    return lags.max() / np.linalg.norm(a) / np.linalg.norm(b)


def test_every_16_bit_value_passes_unchanged(tmp_path):
    values = np.arange(-32_768, 32_768).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", values, 16_000)
    decoded = decode(tmp_path / "a.wav")
    assert decoded.dtype == np.int16
    np.testing.assert_array_equal(decoded, values)


@pytest.mark.parametrize(("format", "subtype"), SOUNDFILE_LOSSLESS)
def test_lossless_audio_files_give_the_same_samples(tmp_path, format, subtype):
    sound = voice(rate=44_100)
    path = write(tmp_path / "a.wav", sound, 44_100, format, subtype)
    np.testing.assert_array_equal(decode(path), by_the_method(sound, 44_100))


@pytest.mark.parametrize(("format", "codec", "video"), FFMPEG_LOSSLESS)
def test_lossless_tracks_give_the_same_samples(tmp_path, format, codec, video):
    sound = voice(7, 44_100)
    path = encode(tmp_path / "a.wav", sound, 44_100, format, codec, video)
    np.testing.assert_array_equal(decode(path), by_the_method(sound, 44_100))


@pytest.mark.parametrize(("format", "codec", "video"), LOSSY)
def test_lossy_tracks_give_the_same_sound(tmp_path, format, codec, video):
    sound = voice(2, 48_000)
    decoded = decode(encode(tmp_path / "a.wav", sound, 48_000, format, codec, video))
    assert len(decoded) == pytest.approx(32_000, abs=1_000)
    assert likeness(decoded, by_the_method(sound, 48_000)) > 0.97


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        ("WAV", "PCM_U8"),
        ("WAV", "ULAW"),
        ("WAV", "ALAW"),
        ("WAV", "IMA_ADPCM"),
        ("NIST", "ULAW"),
        ("OGG", "VORBIS"),
        ("MP3", "MPEG_LAYER_III"),
    ],
)
def test_coarse_codings_give_the_same_sound(tmp_path, format, subtype):
    sound = voice(rate=8_000)
    decoded = decode(write(tmp_path / "a", sound, 8_000, format, subtype))
    original = by_the_method(sound, 8_000)
    assert likeness(decoded, original) > 0.95
    assert decoded.std() == pytest.approx(original.std(), rel=0.1)


@pytest.mark.parametrize("rate", [4_000, 8_000, 11_025, 16_000, 24_414, 96_000, 192_000])
@pytest.mark.parametrize("channels", [1, 2, 8])
def test_any_rate_and_channel_count_follows_the_method(tmp_path, rate, channels):
    sound = np.stack([voice(0.5, rate, seed) for seed in range(channels)], axis=1)
    decoded = decode(write(tmp_path / "a.wav", sound, rate))
    np.testing.assert_array_equal(decoded, by_the_method(sound, rate))


@pytest.mark.parametrize("name", ["A.WAV", "a.mp3", "a.raw", "a", "a.m3u8", "pipe:0", "ü 声.wav"])
def test_the_name_does_not_matter(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(decode(write(name, voice())), steps(voice()))
    encode(name, voice(), 16_000, "ipod", "alac")
    np.testing.assert_array_equal(decode(name), steps(voice()))


def test_samples_at_and_past_full_scale_clip_and_never_wrap(tmp_path):
    sound = np.tile(np.float32([1, -1, 1.5, -7, 0.5]), 1_000)
    decoded = decode(write(tmp_path / "a.wav", sound, subtype="FLOAT"))
    assert decoded[:5].tolist() == [32_767, -32_768, 32_767, -32_768, 16_384]


@pytest.mark.parametrize("channel", [0, 1])
def test_speech_on_one_channel_is_heard(tmp_path, channel):
    sound = np.zeros((16_000, 2), np.float32)
    sound[:, channel] = voice()
    np.testing.assert_array_equal(decode(write(tmp_path / "a.wav", sound)), steps(voice() / 2))


@pytest.mark.parametrize(("other", "offset"), [(-1, 0), (-0.8, 0), (-0.9, 0.25)])
def test_channels_that_cancel_give_the_louder_one(tmp_path, other, offset):
    sound = np.stack([other * voice(), voice()], axis=1) + offset
    decoded = decode(write(tmp_path / "a.wav", sound))
    expected = sound[:, 0] if other == -1 else sound[:, 1]
    np.testing.assert_array_equal(decoded, steps(expected))


@pytest.mark.parametrize("size", [0, 0x7FFF_0000, 0x7FFF_F000, 0x7FFF_FFFF, 2**31, 2**32 - 1])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, size):
    data = bytearray(write(tmp_path / "a.wav", voice()).read_bytes())
    data[4:8], data[40:44] = struct.pack("<I", min(size + 36, 2**32 - 1)), struct.pack("<I", size)
    (tmp_path / "a.wav").write_bytes(data)
    np.testing.assert_array_equal(decode(tmp_path / "a.wav"), steps(voice()))


def test_a_streamed_flac_is_read_to_its_end(tmp_path):
    data = bytearray(write(tmp_path / "a", voice(), format="FLAC").read_bytes())
    data[22:26] = bytes(4)
    (tmp_path / "a").write_bytes(data)
    np.testing.assert_array_equal(decode(tmp_path / "a"), steps(voice()))


def test_a_variable_rate_mp3_without_a_length_is_read_to_its_end(tmp_path):
    loud = np.random.default_rng(0).normal(0, 0.2, 16_000).astype(np.float32)
    sound = np.concatenate([loud, voice(5) / 100])
    data = write(tmp_path / "a", sound, format="MP3", subtype="MPEG_LAYER_III").read_bytes()
    (tmp_path / "a").write_bytes(data.replace(b"Xing", bytes(4)) + b"TAG" + bytes(125))
    assert len(decode(tmp_path / "a")) >= len(sound)


def test_real_speech_follows_the_method(shared):
    files = sorted((shared / "corpora").glob("*/**/*.wav"))[::9]
    assert len(files) > 80
    for path in files:
        np.testing.assert_array_equal(decode(path), by_the_method(*soundfile.read(path)))


@pytest.mark.parametrize(
    ("tail", "longer"),
    [
        (steps(voice(2, seed=1)).tobytes(), True),
        (bytes(4_000) + steps(voice(seed=1)).tobytes(), True),
        (b"LIST" + struct.pack("<I", 5_001) + b"x" * 5_001 + b"\0id3 " + bytes(4), False),
        (b"ID3\x03\0\0" + b"x" * 5_000, False),
        (bytes(5_000), False),
    ],
    ids=["speech", "a pause and speech", "chunks", "a tag", "padding"],
)
def test_a_wav_is_read_past_a_stale_length_but_its_tags_are_no_audio(tmp_path, tail, longer):
    path = write(tmp_path / "a.wav", voice())
    path.write_bytes(path.read_bytes() + tail)
    assert decode(path).tobytes() == steps(voice()).tobytes() + tail * longer


def test_a_gap_in_the_time_stamps_is_silence(tmp_path):
    sound = voice(4)
    with av.open(str(tmp_path / "a.mkv"), "w") as box:
        track = box.add_stream("pcm_s16le", 16_000, layout="mono")
        for start in [*range(0, 16_000, 320), *range(32_000, 64_000, 320)]:
            frame = av.AudioFrame.from_ndarray(
                steps(sound)[None, start : start + 320], "s16", "mono"
            )
            frame.sample_rate, frame.pts = 16_000, start
            box.mux(track.encode(frame))
    sound[16_000:32_000] = 0
    np.testing.assert_array_equal(decode(tmp_path / "a.mkv"), steps(sound))


def test_mp3_files_may_be_joined(tmp_path):
    one = encode(tmp_path / "a", voice(1, 48_000), 48_000, "mp3", "libmp3lame").read_bytes()
    (tmp_path / "a").write_bytes(one * 4)
    assert len(decode(tmp_path / "a")) == pytest.approx(64_000, rel=0.05)


def test_pauses_in_amr_keep_their_length(tmp_path):
    speech, noise, nothing = b"\x3c" + bytes(range(31)), b"\x44" + bytes(5), b"\x7c"
    pause = noise + nothing * 24
    (tmp_path / "a").write_bytes(b"#!AMR\n" + pause + speech * 25 + pause + speech * 25 + pause)
    assert len(decode(tmp_path / "a")) == 40_000


def test_gsm_needs_no_header(tmp_path):
    sound = voice(rate=8_000)
    decoded = decode(write(tmp_path / "a", sound, 8_000, "RAW", "GSM610"))
    assert likeness(decoded, by_the_method(sound, 8_000)) > 0.9
