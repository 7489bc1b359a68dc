"""The nested protocol as one would write it with scikit-learn alone: the benchmark's baseline.

It does the same work as the workflow, controls included, in float32 and without tables or figures.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.feature_selection import f_regression
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

PERCENTS = range(10, 101, 10)
RANDOM = np.random.default_rng(0)


def read(corpus):
    sheet = pd.read_csv(f"{corpus}.csv")
    frames = pd.read_parquet(f"results/features/frames/{corpus}.parquet").groupby("item")
    by_item = {item: rows.drop(columns="item").to_numpy() for item, rows in frames}
    return sheet, [by_item[file] for file in sheet["file"]]


def encoder(*corpora):
    pools = [np.concatenate(sessions) for sessions in corpora]
    each = min(200_000 // len(pools), *map(len, pools))
    sample = np.concatenate([pool[RANDOM.choice(len(pool), each, replace=False)] for pool in pools])
    scaler = StandardScaler().fit(sample)
    gmm = GaussianMixture(128, covariance_type="diag", reg_covar=1e-3, random_state=0)
    gmm.fit(scaler.transform(sample))
    w, mean, variance = gmm.weights_[:, None], gmm.means_, gmm.covariances_

    def encode(frames):
        x = scaler.transform(frames)
        gamma = gmm.predict_proba(x)
        s0, s1, s2 = gamma.sum(axis=0)[:, None], gamma.T @ x, gamma.T @ x**2
        g_u = (s1 - mean * s0) / np.sqrt(variance * w)
        g_sigma = ((s2 - 2 * mean * s1 + mean**2 * s0) / variance - s0) / np.sqrt(2 * w)
        vector = np.concatenate([g_u, g_sigma], axis=None) / len(x)
        vector = np.sign(vector) * np.sqrt(np.abs(vector))
        return vector / np.linalg.norm(vector)

    return lambda sessions: np.array([encode(frames) for frames in sessions], np.float32)


def predict(subsets, y, train, test, scale=1):
    kernel = scale * sum(x @ x.T for x in subsets)
    model = SVR(kernel="precomputed").fit(kernel[np.ix_(train, train)], y[train])
    return model.predict(kernel[np.ix_(test, train)])


def ranking(x, labels):
    return np.argsort(-f_regression(x, labels)[0])


def select(x, y, groups, rank):
    """The columns of one perspective. All arguments hold training rows only."""
    predictions = np.empty((len(PERCENTS), len(y)))
    for train, test in GroupKFold(5).split(x, y, groups):
        order = rank(train)
        for row, percent in enumerate(PERCENTS):
            columns = order[: len(order) * percent // 100]
            predictions[row, test] = predict([x[:, columns]], y, train, test)
    percent = PERCENTS[np.argmax([spearmanr(y, row).statistic for row in predictions])]
    return rank(np.arange(len(y)))[: x.shape[1] * percent // 100]


def systems(own, x, y, groups, helper_x, helper_y, train, test):
    seen, both = x[train], np.vstack([helper_x, x[train]])
    in_helper, in_target = np.arange(len(helper_x)), np.arange(len(helper_x), len(both))
    labels = {
        "MP": y[train],
        "DC": KNeighborsRegressor(5, metric="cosine").fit(helper_x, helper_y).predict(seen),
        "DX": predict([both], helper_y, in_helper, in_target),
        "shuffled": RANDOM.permutation(y[train]),
    }
    other = ranking(helper_x, helper_y)
    ranks = {name: lambda rows, z=z: ranking(seen[rows], z[rows]) for name, z in labels.items()}
    ranks["DO"] = lambda rows: other
    kept = {name: x[:, select(seen, y[train], groups[train], rank)] for name, rank in ranks.items()}
    fusions = [
        ("MP", *rest) for size in range(4) for rest in combinations(["DC", "DX", "DO"], size)
    ]
    subsets = [[own], [x], *([kept[n] for n in names] for names in [*fusions, ("MP", "shuffled")])]
    mean = predict([kept[name] for name in fusions[-1]], y, train, test, scale=1 / 4)
    return [*(predict(one, y, train, test) for one in subsets), mean]


def fold(target, helper, group):
    (sheet, sessions), (helper_sheet, helper_sessions) = target, helper
    groups = sheet["group"].to_numpy()
    train, test = np.flatnonzero(groups != group), np.flatnonzero(groups == group)
    heard = [sessions[row] for row in train]
    own, joint = encoder(heard)(sessions), encoder(heard, helper_sessions)
    x, helper_x = joint(sessions), joint(helper_sessions)
    return [
        systems(
            own, x, sheet[d].to_numpy(), groups, helper_x, helper_sheet[d].to_numpy(), train, test
        )
        for d in ("arousal", "valence")
    ]


def main(folds, *names):
    corpora, timed = {name: read(name) for name in names}, {name: [] for name in names}
    for target, helper in (names, names[::-1]):
        for group in corpora[target][0]["group"].unique()[: int(folds)]:
            wall, cpu = time.perf_counter(), time.process_time()
            fold(corpora[target], corpora[helper], group)
            timed[target].append([time.perf_counter() - wall, time.process_time() - cpu])
    Path("plain.json").write_text(json.dumps(timed))


if __name__ == "__main__":
    main(*sys.argv[1:])
