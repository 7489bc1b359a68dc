# How robust is `preset: best`, how many labels does it need, and which layer is best? It trains on
# seven corpora and tests on four, each a seeded sample. docs/results.md has the results.
#
#     snakemake --configfile config/questions.yaml

corpora:
  aesdd: {recipe: aesdd, path: data/aesdd, sample: 200}
  banglaser: {recipe: banglaser, path: data/banglaser, sample: 200}
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 200}
  emodb: {recipe: emodb, path: data/emodb, sample: 200}
  emotale: {recipe: emotale, path: data/emotale, sample: 200}
  javanese: {recipe: javanese, path: data/javanese, sample: 200}
  nemo: {recipe: nemo, path: data/nemo, sample: 200}
  ravdess: {recipe: ravdess, path: data/ravdess, sample: 200}
  tess: {recipe: tess, path: data/tess, sample: 200}
  turev: {recipe: turev, path: data/turev, sample: 200}
  ysed: {recipe: ysed, path: data/ysed, sample: 200}

feature_sets:
  every_layer: {encoder: facebook/w2v-bert-2.0, layers: all, tap: states}

experiments:
  noisy:
    preset: best
    test: [crema_d, emodb, nemo, ravdess]
    conditions: [{noise: [10, 0]}, {reverb: 0.6}, telephone, {codec: opus, kbps: 8}]
  # data/noise/train holds folds 1 to 4 of ESC-10 (Piczak 2015), without its cries and sneezes.
  augmented:
    preset: best
    test: [crema_d, emodb, nemo, ravdess]
    conditions: [{noise: 10}]
    augment: [{noise: 10, noise_spread: 10, noise_files: data/noise/train}]
  few: &few
    preset: best
    test: [crema_d, emodb, nemo, ravdess]
    shots: [0, 5, 20]
    draws: 10
  few_alone: {<<: *few, adaptation: none}
  sweep:
    preset: best
    test: [crema_d, emodb, nemo, ravdess]
    features: every_layer
    compare_layers: true
