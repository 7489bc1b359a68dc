# What does each method gain over the ridge, on corpora that it has not met? It is small enough for
# one core: seeded samples, the smallest Whisper, and few transfers. docs/results.md has the table.
# data/esc10 holds the noises of ESC-10 (Piczak 2015).
#
#     snakemake tables --configfile config/methods.yaml

corpora:
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 400}
  emotale: {recipe: emotale, path: data/emotale, sample: 400}
  nemo: {recipe: nemo, path: data/nemo, sample: 400}
  ravdess: {recipe: ravdess, path: data/ravdess, sample: 400}
  banglaser: {recipe: banglaser, path: data/banglaser, sample: 400}
  emodb: {recipe: emodb, path: data/emodb, sample: 400}
  javanese: {recipe: javanese, path: data/javanese, sample: 400}

  # A network needs more clips to show what it gains on new speakers of its own corpus.
  crema_d_many: {recipe: crema_d, path: data/crema_d, sample: 4000}

  # Transcribing costs a second a clip, so the words get a smaller transfer, in English.
  ravdess_few: {recipe: ravdess, path: data/ravdess, sample: 100}
  crema_d_few: {recipe: crema_d, path: data/crema_d, sample: 100}

feature_sets:
  spoken: {text_encoder: sentence-transformers/all-MiniLM-L6-v2, transcriber: openai/whisper-tiny}

baseline: ridge

experiments:
  ridge: &ridge
    features: whisper-tiny
    learner: ridge
    normalisation: training
    train: [crema_d, emotale, nemo, ravdess]
    test: [banglaser, emodb, javanese]
    percents: [100]
    dimensions: [arousal, valence, emotion]
    classes: [anger, happiness, neutral, sadness]

  neural: &neural {<<: *ridge, learner: neural}
  finetune: {<<: *ridge, learner: finetune}
  lora: {<<: *ridge, learner: finetune, finetune: {lora: 8}}
  soft_labels: {<<: *ridge, soft_labels: true}
  joined: {<<: *ridge, features: [whisper-tiny, egemaps]}
  ensemble: {ensemble: [neural, finetune, joined]}

  noisy: &noisy {<<: *ridge, conditions: [{noise: 10}]}
  augment: {<<: *noisy, augment: [{noise: 10, noise_files: data/esc10}]}

  # These use the unlabelled test audio. The first is the simplest way to, and the others' yardstick.
  z_scores: {<<: *ridge, normalisation: corpus}
  coral: {<<: *ridge, adaptation: coral}
  mmd: {<<: *neural, adaptation: mmd}
  dann: {<<: *neural, adaptation: dann}

  ridge_within: &within
    features: whisper-tiny
    learner: ridge
    normalisation: training
    corpora: [crema_d_many]
    folds: 2
    percents: [100]
    dimensions: [arousal, valence, emotion]
    classes: [anger, happiness, neutral, sadness]
  neural_within: {<<: *within, learner: neural}
  finetune_within: {<<: *within, learner: finetune}

  ridge_few: &few {<<: *ridge, train: [ravdess_few], test: [crema_d_few]}
  text: {<<: *few, features: spoken}
  with_text: {<<: *few, features: [whisper-tiny, spoken]}
