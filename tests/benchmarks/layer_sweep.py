"""An experiment on every layer of an encoder against one on its deepest layer, each from nothing.

python tests/benchmarks/layer_sweep.py CORPORA [--encoder NAME] [--sample N] [--test CORPUS...]

Without `--test`, each corpus is tested in turn, which fits the most models.
"""

import tempfile
from pathlib import Path

from measure import ONE_THREAD, measure, print_costs
from real_corpora import config_of, parser_for, snakemake

from crossemo.features.encoder_settings import EncoderSet, taps_of


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--encoder", default="facebook/w2v-bert-2.0")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--test", nargs="+")
    options = parser.parse_args()
    corpora = config_of(options.corpora, options.only)["corpora"]
    every = {"encoder": options.encoder, "layers": "all", "tap": "states"}
    deepest = every | {"layers": [taps_of(EncoderSet(**every).resolved())[-1][0]]}
    costs = {}
    with tempfile.TemporaryDirectory() as temporary:
        for name, features in (("deepest", deepest), ("sweep", every)):
            keys = {"features": name, "test": options.test, "compare_layers": features is every}
            config = {
                "corpora": {n: one | {"sample": options.sample} for n, one in corpora.items()},
                "feature_sets": {name: features},
                "experiments": {name: {"preset": "best"} | keys},
            }
            folder = (options.folder or Path(temporary)) / name
            costs[name] = measure(snakemake(folder, config, "tables"), env=ONE_THREAD)
    print_costs(f"{options.encoder}, {options.sample} clips a corpus, up to the tables", costs)


if __name__ == "__main__":
    main()
