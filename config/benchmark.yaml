# The benchmark: each of eleven open acted corpora is tested after training on the other ten. Every
# corpus is a seeded sample. docs/results.md has the table.
#
#     snakemake tables --configfile config/benchmark.yaml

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
  # The recogniser as it ships, with the unlabelled test audio and its speaker ids.
  best: &best
    preset: best
    dimensions: [arousal, valence, emotion]
    classes: [anger, happiness, neutral, sadness]

  # With no test audio: each clip is judged alone.
  w2v-bert_alone: &alone {<<: *best, adaptation: none}
  whisper_alone: {<<: *alone, features: whisper-small}
  emo_large_alone: {<<: *alone, features: emo_large}
  compare_alone: {<<: *alone, features: compare}
  egemaps_alone: {<<: *alone, features: egemaps}

  # With the test audio, which here also normalises the features, as openSMILE's sets need.
  w2v-bert: &adapted {<<: *best, normalisation: guarded_speaker}
  whisper: {<<: *adapted, features: whisper-small}
  emo_large: {<<: *adapted, features: emo_large}
  compare: {<<: *adapted, features: compare}
  egemaps: {<<: *adapted, features: egemaps, descriptors: true}
