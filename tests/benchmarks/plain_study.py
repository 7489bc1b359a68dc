"""The first paper's study as a plain script would do it, for comparison.

    python plain_study.py LISTING.json

It extracts with `opensmile.Smile` in two processes, fits each `SVC(kernel="linear")` once, two at
a time, and scores through its weights. It caches, audits and resamples nothing.
"""

import json
import math
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import opensmile
import pandas as pd
import soundfile
import soxr
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from crossemo.features.conf_files import locate

WORKERS = 2


@cache
def smile():
    return opensmile.Smile(str(locate("emo_large")), "func")


def extract(file):
    signal, rate = soundfile.read(file, dtype="float32", always_2d=True)
    signal = soxr.resample(signal.mean(axis=1), rate, 16_000)
    signal = np.clip(np.rint(signal * 32768), -32768, 32767) / 32768
    return smile().process_signal(signal, 16_000).to_numpy()[0]


def fit_and_score(features, corpora, train, dimension, percent):
    values, positive = features[train], np.array(corpora[train][dimension])
    kept = []
    for side in (False, True):
        rows = np.flatnonzero(positive == side)
        distances = np.linalg.norm(values[rows] - values[positive != side].mean(0), axis=1)
        kept += list(rows[np.argsort(-distances)][: math.ceil(len(rows) * percent / 100)])
    scaler, counts = MinMaxScaler().fit(values[kept]), np.bincount(positive[kept])
    weights = counts.max() / counts[positive[kept].astype(int)]
    svm = SVC(kernel="linear", C=0.05).fit(scaler.transform(values[kept]), positive[kept], weights)
    folded = svm.coef_[0] * scaler.scale_
    bias = svm.intercept_[0] + svm.coef_[0] @ scaler.min_
    return [
        (dimension, percent, train, test, 100 * balanced_accuracy_score(truth, scores > 0))
        for test in corpora
        if test != train
        for truth, scores in [(corpora[test][dimension], features[test] @ folded + bias)]
    ]


if __name__ == "__main__":
    corpora = json.loads(Path(sys.argv[1]).read_text())
    with ProcessPoolExecutor(WORKERS) as pool:
        features = {
            name: StandardScaler().fit_transform(
                np.array(list(pool.map(extract, corpus["files"], chunksize=16)), float)
            )
            for name, corpus in corpora.items()
        }
    models = product(corpora, ["arousal", "valence"], [100, 75, 50, 25])
    with ThreadPoolExecutor(WORKERS) as pool:
        scores = pool.map(lambda model: fit_and_score(features, corpora, *model), models)
    columns = ["dimension", "percent", "train", "test", "ua"]
    pd.DataFrame([row for rows in scores for row in rows], columns=columns).to_csv("plain.csv")
