import json

import numpy as np
import pytest

from crossemo.config import validate
from crossemo.errors import InputError
from crossemo.features.encoder_settings import EncoderSet
from crossemo.features.windows import LONGEST_WINDOW, windows_of

SMALL = {"num_hidden_layers": 3, "num_attention_heads": 2, "hidden_size": 16}
CONVOLVING = {"intermediate_size": 24, "conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2}
SHAPES = {
    "whisper": SMALL | {"encoder_ffn_dim": 24, "decoder_attention_heads": 2, "decoder_layers": 1},
    "wav2vec2": SMALL | CONVOLVING,
    "hubert": SMALL | CONVOLVING | {"do_stable_layer_norm": True, "feat_extract_norm": "layer"},
    "wavlm": SMALL | CONVOLVING,
}


def sound(seconds, seed=0):
    random, time = np.random.default_rng(seed), np.arange(int(16000 * seconds)) / 16000
    tone = np.sin(2 * np.pi * random.uniform(100, 400) * time) * (1.5 + np.sin(9 * time))
    return (2000 * tone + random.normal(0, 300, len(time))).astype(np.int16)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Real architectures with random weights, by family."""
    torch, transformers = (
        pytest.importorskip(name, reason="the `embeddings` extra is not installed")
        for name in ("torch", "transformers")
    )
    torch.manual_seed(0)
    folders = {}
    for family, shape in SHAPES.items():
        folders[family] = folder = tmp_path_factory.mktemp(family)
        config = transformers.AutoConfig.for_model(family, **shape)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        front = "WhisperFeatureExtractor" if family == "whisper" else "Wav2Vec2FeatureExtractor"
        getattr(transformers, front)().save_pretrained(folder)
    return folders


def extract(folder, signals, **settings):
    from crossemo.features import encoders

    feature_set = EncoderSet(encoder=str(folder), **settings)
    matrix = encoders.extract(feature_set.resolved(), signals.items())
    assert (
        matrix.values.shape
        == (len(signals), feature_set.width)
        == (len(signals), len(matrix.names))
    )
    return dict(zip(matrix.items, matrix.values, strict=True))


def test_gain_and_outer_silence_do_not_change_the_windows():
    padded = [np.pad(sound(1) // 4 * gain, 3200 * gain) for gain in (1, 4)]
    [quiet], [loud] = map(windows_of, padded)
    assert len(quiet) == 16000 + 2 * 1600
    np.testing.assert_allclose(quiet, loud, atol=1e-6)


def test_long_audio_is_cut_into_equal_windows_and_short_audio_is_padded():
    assert [len(window) for window in windows_of(sound(63))] == [21 * 16000] * 3
    assert [len(window) for window in windows_of(np.zeros(5, np.int16))] == [960]


@pytest.mark.embeddings
@pytest.mark.parametrize("family", SHAPES)
def test_a_clips_features_do_not_depend_on_its_batch(saved, family, monkeypatch):
    signals = {f"c{n}": [sound(seconds, n)] for n, seconds in enumerate([0.3, 2.51, 0.01, 1])}
    signals["session"] = [sound(1, 7), sound(31, 8)]
    settings = {"pooling": ["mean", "deviation"], "layers": [1, 3]}
    together = extract(saved[family], signals, **settings)
    monkeypatch.setattr("crossemo.features.encoders.SORTED_SECONDS", 0)
    for item, values in extract(saved[family], signals, **settings).items():
        np.testing.assert_allclose(values, together[item], atol=1e-5)
    assert np.abs(together["c0"] - together["c1"]).max() > 1e-3


@pytest.mark.embeddings
@pytest.mark.parametrize("family", SHAPES)
def test_states_match_the_stock_call_where_it_pads_nothing(saved, family):
    import transformers

    signal = sound(LONGEST_WINDOW / 16000 if family == "whisper" else 1)
    front = transformers.AutoFeatureExtractor.from_pretrained(saved[family])
    model = transformers.AutoModel.from_pretrained(saved[family])
    inputs = front(next(windows_of(signal)), sampling_rate=16000, return_tensors="pt")
    stock = (model.encoder if family == "whisper" else model)(**inputs, output_hidden_states=True)
    states = stock.hidden_states[2][0].detach().numpy()
    settings = {"tap": "states", "layers": [2], "pooling": ["mean", "deviation"]}
    ours = extract(saved[family], {"x": [signal]}, **settings)["x"]
    np.testing.assert_allclose(ours, np.concatenate([states.std(0), states.mean(0)]), atol=1e-4)


@pytest.mark.embeddings
def test_an_encoder_with_missing_weights_or_layers_is_refused(saved, tmp_path):
    for file in saved["whisper"].iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    config = json.loads((tmp_path / "config.json").read_text()) | {"encoder_layers": 4}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=r"no weights for encoder\.layers\.3"):
        extract(tmp_path, {}, layers=[4])
    with pytest.raises(InputError, match="has 4 layers, so no layer 9"):
        extract(tmp_path, {}, layers=[9])
    revisions = {
        EncoderSet(encoder=str(one)).resolved()["revision"] for one in (tmp_path, saved["whisper"])
    }
    assert len(revisions) == 2


def test_a_hub_name_is_a_feature_set():
    config = validate({"corpora": {"a": {"recipe": "emodb"}}})
    assert config.feature_set("openai/whisper-small") == config.feature_set("whisper-small")
    assert config.feature_set("./nets/mine") == ("nets_mine", EncoderSet(encoder="./nets/mine"))


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match="needs the `embeddings` extra"):
        EncoderSet(encoder="some/encoder").resolved()
