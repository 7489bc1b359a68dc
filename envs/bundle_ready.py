"""Copies the models of config/ready.yaml into the package, set for everyday speech and checked.

python envs/bundle_ready.py MODELS [CACHE]
"""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from ready_audio import Encoder
from ready_checks import behaviour

from crossemo.core.cache_folder import cache_folder
from crossemo.core.dimensions import CLASSES, EMOTION
from crossemo.data.corpora.emotions import DEFAULT_MAPPING
from crossemo.models.recogniser.final import CARD, READY, load_model, write_card

# An assumption: 79 % of CORAA's conversation is neutral, and far less of a tense call.
NEUTRAL_SHARE = 0.5
EVERYDAY = dict.fromkeys(["anger", "happiness", "sadness"], (1 - NEUTRAL_SHARE) / 3)
EVERYDAY["neutral"] = NEUTRAL_SHARE
# The acted training corpora give about 6, which is far too confident on natural speech.
EVERYDAY_INVERSE_TEMPERATURE = 3.5

NOISE_CREDIT = {
    "esc10": {
        "licence": "CC BY 3.0 (https://creativecommons.org/licenses/by/3.0/)",
        "citation": "Piczak (2015). ESC: Dataset for Environmental Sound Classification. ACM"
        " Multimedia, doi:10.1145/2733373.2806390.",
    }
}


def everyday_priors(dimension: str) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for emotion, share in EVERYDAY.items():
        shares[str(DEFAULT_MAPPING[emotion].get(dimension, emotion))] += share
    return {name: round(share, 4) for name, share in shares.items()}


def everyday_modes(card: dict[str, Any]) -> dict[str, Any]:
    [head] = card["heads"]["alone"]
    factor = round(EVERYDAY_INVERSE_TEMPERATURE / head["chosen"]["inverse_temperature"], 2)
    # The workflow measured each mode's error without this factor, so the checks have a new one.
    return {
        mode: {key: value for key, value in how.items() if key != "calibration_error"}
        | {"calibration": factor}
        for mode, how in card["modes"].items()
    }


def bundle(source: Path, destination: Path, encoder: Encoder) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        hidden = shutil.ignore_patterns(".*")
        folder = shutil.copytree(source, Path(scratch, "model"), ignore=hidden)
        card = json.loads((folder / CARD).read_bytes())
        card["augmented_with"] = NOISE_CREDIT
        card["priors"] = everyday_priors(card["dimension"])
        # On unseen corpora, only the choice among four emotions is far too confident.
        if card["dimension"] == EMOTION:
            card["modes"] = everyday_modes(card)
        write_card(folder, card)
        card["checks"] = checks = behaviour(load_model(folder), encoder)
        card["spontaneous_neutral_right"] = {"coraa": checks["neutral right: coraa"]["value"]}
        write_card(folder, card)
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(folder, destination)


if __name__ == "__main__":
    models, *cache = sys.argv[1:]
    for name in (*CLASSES, EMOTION):
        bundle(Path(models, name), READY / name, Encoder(cache_folder(next(iter(cache), None))))
