# Is distance a stand-in for listeners' agreement? CREMA-D has both. The first paper's protocol
# trains on parts of it, and tests on seeded samples of ten other corpora. docs/results.md has the
# results.
#
#     snakemake --configfile config/agreement.yaml

corpora:
  crema_d: {recipe: crema_d, path: data/crema_d}
  aesdd: {recipe: aesdd, path: data/aesdd, sample: 600}
  banglaser: {recipe: banglaser, path: data/banglaser, sample: 600}
  emodb: {recipe: emodb, path: data/emodb, sample: 600}
  emotale: {recipe: emotale, path: data/emotale, sample: 600}
  javanese: {recipe: javanese, path: data/javanese, sample: 600}
  nemo: {recipe: nemo, path: data/nemo, sample: 600}
  ravdess: {recipe: ravdess, path: data/ravdess, sample: 600}
  tess: {recipe: tess, path: data/tess, sample: 600}
  turev: {recipe: turev, path: data/turev, sample: 600}
  ysed: {recipe: ysed, path: data/ysed, sample: 600}

experiments:
  chance: {train: [crema_d], percents: [25, 50], selector: random, seeds: [0, 1, 2, 3, 4, 5, 6, 7]}
  distance: {train: [crema_d], percents: [25, 50]}
  listeners: {train: [crema_d], percents: [25, 50], selector: {column: agreement}}
