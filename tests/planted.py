"""Feature matrices with arousal and valence planted in them, as the training jobs read them."""

import numpy as np

from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.cross_corpus.sources import Source
from crossemo.seeds import generator
from crossemo.storage import Matrix, write_matrix

WIDTH = 40
QUADRANTS = np.array(["sadness", "neutral", "anger", "happiness"], object)
DIRECTIONS = generator(0, "directions").normal(size=(2, WIDTH)) / np.sqrt(WIDTH)


def planted_source(folder, name, speakers=6, clips=24, voices=0.5, one_class=False, strength=1.5):
    """A corpus with its own offset and scale. With `one_class`, a speaker has a single quadrant."""
    random = generator(0, name)
    speaker = np.repeat(np.arange(speakers), clips)
    quadrant = (speaker if one_class else np.arange(len(speaker))) % 4
    high, positive = quadrant // 2, quadrant % 2
    values = strength * (2 * np.column_stack([high, positive]) - 1) @ DIRECTIONS
    values += (
        random.normal(size=values.shape) + voices * random.normal(size=(speakers, WIDTH))[speaker]
    )
    values = values * random.uniform(0.8, 1.2, WIDTH) + random.normal(size=WIDTH)
    items = [f"{name}{row:05}" for row in range(len(values))]
    path = folder / f"{name}.arrow"
    write_matrix(path, Matrix(items, list(map(str, range(WIDTH))), values.astype(np.float32)))
    who = np.array([f"s{one}" for one in speaker], object)
    labels = {
        "item": np.array(items, object),
        "speaker": who,
        "group": who,
        "emotion": QUADRANTS[quadrant],
        "arousal_class": np.array(["low", "high"], object)[high],
        "valence_class": np.array(["negative", "positive"], object)[positive],
    }
    return Source(path, labels, np.ones(len(items), bool))


def spec_of(**settings):
    return CrossCorpusSettings(**settings).model_dump() | {"seed": 0}


def accuracy(decisions, head, source, column):
    """Planted classes are balanced, so this is UA."""
    return 100 * np.mean(np.array(head.classes)[decisions.places] == source.labels[column])
