"""The open corpora, as crossemo's config and as the plain lists that other tools take."""

import json
import sys

from crossemo.config import validate
from crossemo.dimensions import CLASSES, class_column
from crossemo.planning.corpora import list_corpus
from crossemo.provenance import PROJECT

OPEN = ["emodb", "emotale", "javanese", "nemo", "ravdess", "tess", "turev", "ysed"]


def config_of(folder, names=OPEN):
    return {
        "corpora": {name: {"recipe": name, "path": str(folder.resolve() / name)} for name in names}
    }


def lists_of(config):
    """Per corpus: each clip's file, its speaker, and whether it is positive in each dimension."""
    lists = {}
    for name in config["corpora"]:
        listing = list_corpus(name, validate(config))
        lists[name] = {
            "files": [listing.clips[item][0].path for item in listing.labels["item"]],
            "speakers": listing.labels["speaker"],
        } | {
            dimension: [one == classes[1] for one in listing.labels[class_column(dimension)]]
            for dimension, classes in CLASSES.items()
        }
    return lists


def snakemake(folder, config, *arguments):
    """The command that runs a config in a folder, on two cores."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.json").write_text(json.dumps(config))
    options = [f"--snakefile={PROJECT / 'Snakefile'}", f"--directory={folder}", "--cores=2"]
    configured = ["--configfile", folder / "study.json"]
    return [sys.executable, "-m", "snakemake", *arguments, *options, *configured]
