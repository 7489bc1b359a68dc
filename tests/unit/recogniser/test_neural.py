"""The neural learners and the adaptations that fit them, on datasets in memory."""

import numpy as np
import pytest

from crossemo.errors import InputError
from crossemo.features.encoder_settings import EncoderSet
from crossemo.models.dataset import Dataset, Labels, Lazy
from crossemo.models.learners.finetune import Finetune, FinetuneSettings
from crossemo.models.learners.neural import Neural, NeuralSettings
from crossemo.models.learners.ridge import Ridge, RidgeSettings
from crossemo.models.registry import ADAPTATIONS
from random_encoders import SHAPES, save, sound

pytestmark = pytest.mark.embeddings


def labelled(vectors, classes, **fields):
    speakers = (np.arange(len(classes)) // 4 % 10).astype(str)
    targets = (Labels(classes.astype(float), np.eye(2)[classes]),)
    vectors = vectors.astype(np.float32)
    return Dataset.of(vectors, targets=targets, speakers=speakers, groups=speakers, **fields)


def bursts(seed, count=160):
    """The class shows only in how far the frames spread, and so in no pooled mean."""
    random, classes = np.random.default_rng(seed), np.arange(count) % 2
    frames = [random.normal(0, 1 + c, (random.integers(8, 30), 2, 4)).astype("f4") for c in classes]
    views = {"frames": Lazy(item.copy for item in frames)}
    return labelled(random.normal(size=(count, 6)), classes, views=views)


def accuracy(model, items):
    return np.mean(model.predict(items.replace(targets=())).argmax(axis=1) == items.labels)


def fitted(model, train):
    model.fit(train.take(np.arange(len(train))))
    return model


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return {family: save(tmp_path_factory.mktemp(family), family) for family in SHAPES}


def spoken(folder, layers=2):
    from crossemo.features.encoders import extract, frames

    taps = {"layers": {"units": [1, 3], "states": [2]}, "pooling": ["mean", "deviation"]}
    encoder = EncoderSet(encoder=str(folder), precision="float32", **taps).resolved()
    signals = {str(n): [sound(0.2 + n / 40, n)] for n in range(24)}
    raw = extract(encoder, signals.items()).values
    inputs = [frames(encoder, signal, [3 - layers]) for signal in signals.values()]
    views = {"frames": Lazy(item.copy for item in inputs)}
    classes = (raw[:, 0] > np.median(raw[:, 0])).astype(int)
    return labelled((raw - raw.mean(0)) / raw.std(0), classes, views=views, encoder=encoder), raw


def test_the_head_finds_in_frames_what_the_ridge_cannot_and_survives_saving(tmp_path):
    train, test = bursts(0), bursts(1)
    model = fitted(Neural(NeuralSettings()), train)
    assert accuracy(model.ridge, test) < 0.65 < 0.8 < accuracy(model, test)
    model.save(tmp_path)
    (loaded := Neural(NeuralSettings())).load(tmp_path)
    np.testing.assert_array_equal(loaded.predict(test), model.predict(test))


def test_where_no_epoch_beats_the_ridge_on_the_dev_part_the_model_is_the_ridge():
    train, dev = bursts(0), bursts(1)
    # In the dev part the frames point to the wrong class.
    dev = dev.replace(views={"frames": dev.frames[::-1]})
    for part in (train, dev):
        part.vectors[:, 0] += 2 * part.labels
    model = fitted(Neural(NeuralSettings(epochs=4)), train.replace(dev=dev))
    ridge = fitted(Ridge(RidgeSettings()), train.replace(dev=dev))
    assert model.chosen["epoch"] == 0
    np.testing.assert_array_equal(model.predict(dev), ridge.predict(dev))


def test_the_loss_of_ratings_is_one_less_the_ccc_of_the_items_that_have_them():
    import torch

    from crossemo.evaluation.statistics.agreement import concordance
    from crossemo.models.neural.losses import training_loss

    outputs, ratings = np.random.default_rng(0).normal([[3], [4]], 1, (2, 20))
    weights = (np.arange(20) < 15) * 1.0
    loss = training_loss(*map(torch.tensor, (outputs[:, None], ratings[:, None], weights)))
    assert float(loss) == pytest.approx(1 - concordance(ratings[:15], outputs[:15]))


@pytest.mark.parametrize("family", SHAPES)
@pytest.mark.parametrize("lora", [None, 2])
def test_the_top_layers_give_the_feature_sets_columns_and_learn(
    encoders, family, lora, monkeypatch
):
    import torch

    from crossemo.features.tuning import TopLayers

    items, raw = spoken(encoders[family])
    top = TopLayers(items.encoder, 1, lora)
    frames, gradients = [torch.tensor(item[:, 0]) for item in items.frames], []
    for most_frames in (4000, 50):
        monkeypatch.setattr("crossemo.features.tuning.MOST_TRAINED_FRAMES", most_frames)
        top.zero_grad()
        (pooled := top(frames, tuned=True)).square().mean().backward()
        np.testing.assert_allclose(pooled.detach(), raw[:, -top.width :], atol=2e-4)
        gradients.append({n: p.grad for n, p in top.named_parameters() if p.grad is not None})
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)
    moved = [name for name, gradient in gradients[0].items() if gradient.any()]
    assert {name.split("/")[2] for name in moved} == {"1", "2"}
    assert all(("lora_" in name) == bool(lora) for name in moved)


def test_lora_may_be_switched_on_without_a_rank():
    assert [FinetuneSettings(lora=given).lora for given in (True, False, 1)] == [8, None, 1]


def test_fine_tuning_starts_as_the_ridge(encoders):
    items, _ = spoken(encoders["whisper"])
    model = fitted(Finetune(FinetuneSettings(epochs=1)), items)
    (network := model.network(items)).start(items, model.ridge)
    outputs = network.outputs(network.prepared(items))
    np.testing.assert_allclose(outputs, model.ridge.predict(items), atol=1e-4)


def test_fine_tuning_learns_from_crops_and_answers_from_whole_items(encoders):
    items, _ = spoken(encoders["whisper"])
    frames = np.concatenate(list(items.frames))
    long = items.take(slice(1)).replace(views={"frames": Lazy([frames.copy])})
    network, lengths = fitted(Finetune(FinetuneSettings(epochs=1)), items).network(items), []
    network.top.register_forward_pre_hook(lambda _, given: lengths.append(len(given[0][0])))
    for _ in range(5):
        network.train()(long)
    network.outputs(long)
    *crops, whole = np.array(lengths) / len(frames)
    assert whole == 1 and len(set(crops)) > 1 and 0.29 < min(crops) <= max(crops) <= 0.6


@pytest.mark.parametrize("kind", ["head", "dann", "layers", "lora"])
def test_a_fit_that_is_stopped_goes_on_to_the_same_result(encoders, kind, tmp_path, monkeypatch):
    from crossemo.models.neural.training import Trainer

    items = bursts(0, 40) if kind in ("head", "dann") else spoken(encoders["whisper"])[0]
    steps, step = [], Trainer.train_step

    def fit(folder, stop=None):
        def counted(*arguments):
            steps.append(None)
            if len(steps) == stop:
                raise KeyboardInterrupt
            return step(*arguments)

        steps.clear()
        monkeypatch.setattr(Trainer, "train_step", counted)
        tuning = FinetuneSettings(epochs=4, lora=2 if kind == "lora" else None)
        model = Finetune(tuning) if items.encoder else Neural(NeuralSettings(epochs=4))
        train, dann = items.replace(checkpoints=folder, dev=items), ADAPTATIONS["dann"]
        if kind == "dann":
            dann.fit(model, train, bursts(1, 40).replace(targets=()), dann.settings())
        else:
            model.fit(train)
        return model, len(steps)

    whole, count = fit(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path, stop=count // 2 + 2)
    resumed, rest = fit(tmp_path)
    assert rest == count // 2
    assert resumed.chosen == whole.chosen
    np.testing.assert_equal(resumed.state, whole.state)
    np.testing.assert_equal(*(dict(np.load(file)) for file in tmp_path.rglob("*.npz")))


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_named_and_the_next_run_starts_anew(tmp_path, damage):
    items = bursts(0, 40).replace(checkpoints=tmp_path)
    first = fitted(Neural(NeuralSettings(epochs=1)), items)
    [file] = tmp_path.iterdir()
    content, middle = file.read_bytes(), file.stat().st_size // 2
    rest = bytes(255 - byte for byte in content[middle : middle + 999]) + content[middle + 999 :]
    file.write_bytes(content[:middle] + rest * (damage == "flipped"))
    with pytest.raises(InputError, match=r"checkpoint .* was damaged .* Run again"):
        fitted(Neural(NeuralSettings(epochs=1)), items)
    assert fitted(Neural(NeuralSettings(epochs=1)), items).chosen == first.chosen


@pytest.mark.parametrize("rate", [10, 1e30])
def test_a_diverging_loss_is_named(rate):
    with pytest.raises(InputError, match=r"diverged: its loss .* lower `learning_rate`"):
        fitted(Neural(NeuralSettings(learning_rate=rate)), bursts(0))


def test_too_little_memory_is_named(encoders, monkeypatch):
    import psutil
    import torch

    items, little = (
        spoken(encoders["whisper"])[0],
        psutil.virtual_memory()._replace(available=10**5),
    )
    monkeypatch.setattr(psutil, "virtual_memory", lambda: little)
    with pytest.raises(InputError, match=r"out of memory \(.* 0.1 MB are free\).*`lora: 8`"):
        fitted(Finetune(FinetuneSettings()), items)
    monkeypatch.setattr("crossemo.models.neural.head.gelu", lambda values: torch.empty(2**58))
    with pytest.raises(InputError, match=r"out of memory .*smaller `batch_size`"):
        fitted(Neural(NeuralSettings()), bursts(0))


def shifted(seed, offset, scale=1):
    random, classes = np.random.default_rng(seed), np.arange(320) % 2
    vectors = random.normal(size=(320, 6)) * 0.5 + np.outer(2 * classes - 1, [1, 1, 0, 0, 0, 0])
    return labelled(scale * vectors + offset, classes)


@pytest.mark.parametrize("name", ["coral", "mmd", "dann"])
def test_an_adaptation_wins_back_what_an_offset_costs(name):
    train, test, adaptation = shifted(0, 0), shifted(1, [0, 3, 3, 3, 0, 0]), ADAPTATIONS[name]
    plain, adapted = (Neural(NeuralSettings(frames=False, epochs=20)) for _ in range(2))
    adaptation.fit(adapted, train, test.replace(targets=()), adaptation.settings())
    assert accuracy(adapted, test) > accuracy(fitted(plain, train), test) + 0.1


def test_coral_gives_the_training_items_the_test_items_covariance():
    class Kept:
        def fit(self, train):
            self.vectors = train.vectors

    test, coral = shifted(1, 2, np.array([1, 3, 1, 2, 1, 1])), ADAPTATIONS["coral"]
    coral.fit(model := Kept(), shifted(0, 0), test, coral.settings())
    np.testing.assert_allclose(model.vectors.mean(0), test.vectors.mean(0), atol=1e-4)
    before, after = (
        np.linalg.norm(np.cov(vectors.T) - np.cov(test.vectors.T))
        for vectors in (shifted(0, 0).vectors, model.vectors)
    )
    assert after < 0.15 * before
