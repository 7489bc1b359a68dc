# The models that ship with crossemo: ready/arousal, ready/valence and ready/emotion. They learn from
# the five corpora whose licences allow it, and are scored on the other seven.
#
#     make ready
#
# CORAA has one class, so it is in no experiment: envs/bundle_ready.py scores its neutral clips.

corpora:
  banglaser: {recipe: banglaser, path: data/banglaser}
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 2000}
  emodb: {recipe: emodb, path: data/emodb}
  javanese: {recipe: javanese, path: data/javanese}
  ysed: {recipe: ysed, path: data/ysed}

  aesdd: {recipe: aesdd, path: data/aesdd, sample: 600}
  emotale: {recipe: emotale, path: data/emotale, sample: 600}
  nemo: {recipe: nemo, path: data/nemo, sample: 600}
  ravdess: {recipe: ravdess, path: data/ravdess, sample: 600}
  tess: {recipe: tess, path: data/tess, sample: 600}
  turev: {recipe: turev, path: data/turev, sample: 600}

experiments:
  ready:
    preset: best
    train: [banglaser, crema_d, emodb, javanese, ysed]
    test: [aesdd, emotale, nemo, ravdess, tess, turev]
    dimensions: [arousal, valence, emotion]
    classes: [anger, happiness, neutral, sadness]
