# The steps to `preset: best`, one at a time, on 600 clips of each of the eleven acted corpora. It
# needs the `embeddings` extra, and each corpus under data/. docs/results.md has the results.
#
#     snakemake tables --configfile config/ablation.yaml

corpora:
  aesdd: {recipe: aesdd, path: data/aesdd, sample: 600}
  banglaser: {recipe: banglaser, path: data/banglaser, sample: 600}
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 600}
  emodb: {recipe: emodb, path: data/emodb, sample: 600}
  emotale: {recipe: emotale, path: data/emotale, sample: 600}
  javanese: {recipe: javanese, path: data/javanese, sample: 600}
  nemo: {recipe: nemo, path: data/nemo, sample: 600}
  ravdess: {recipe: ravdess, path: data/ravdess, sample: 600}
  tess: {recipe: tess, path: data/tess, sample: 600}
  turev: {recipe: turev, path: data/turev, sample: 600}
  ysed: {recipe: ysed, path: data/ysed, sample: 600}

experiments:
  # Whisper on the eight open corpora, centred on the corpus and its speakers.
  whisper:
    preset: best
    corpora: &open [emodb, emotale, javanese, nemo, ravdess, tess, turev, ysed]
    features: whisper-small
    categories: false
    normalisation: guarded_speaker
    adaptation: self_training
  whisper_alone:
    {preset: best, corpora: *open, features: whisper-small, categories: false, adaptation: none}

  # w2v-BERT on all eleven.
  centred:
    {preset: best, categories: false, normalisation: guarded_speaker, adaptation: self_training}
  centred_alone: {preset: best, categories: false, adaptation: none}

  # With an output for each category, and the batch's class shares estimated.
  best: {preset: best}
  best_alone: {preset: best, adaptation: none}
  fast: {preset: fast}
  fast_alone: {preset: fast, adaptation: none}
