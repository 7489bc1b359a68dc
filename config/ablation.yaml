# From the paper's protocol to `preset: best`, one change at a time, on the eight open corpora.
# It needs the `embeddings` extra, and each corpus under data/; without its `path`, a corpus is
# downloaded. docs/recogniser.md has the results.
#
#     snakemake --configfile config/ablation.yaml

corpora:
  emodb: {recipe: emodb, path: data/emodb}
  emotale: {recipe: emotale, path: data/emotale}
  javanese: {recipe: javanese, path: data/javanese}
  nemo: {recipe: nemo, path: data/nemo}
  ravdess: {recipe: ravdess, path: data/ravdess}
  tess: {recipe: tess, path: data/tess}
  turev: {recipe: turev, path: data/turev}
  ysed: {recipe: ysed, path: data/ysed}

experiments:
  paper: {training: [single, vote], advice: true}
  within: {training: [within], percents: [100]}
  whisper: {preset: best, normalisation: corpus, quadrants: false, adaptation: none}
  quadrants: {preset: best, normalisation: corpus, adaptation: none}
  speakers: {preset: best, adaptation: none}
  best: {preset: best, dimensions: [arousal, valence, emotion]}

  # Beside the path to the preset: no test audio at all, and half of the training data.
  alone: {preset: best, normalisation: training, adaptation: none}
  close: {preset: best, percents: [50], selector: closeness}
