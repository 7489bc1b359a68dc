# Every default, for reference: editing this file changes nothing. Written by `make schema`.
# README.md explains the keys. Without `experiments`, only `paper` runs.
experiments:
  paper:
    coral: {components: 32}
    dann: {weight: 1.0}
    mmd: {weight: 1.0}
    estimator: null
    finetune: {layers: 2, lora: null, epochs: 4, batch_size: 8, learning_rate: null}
    neural: {frames: true, hidden: 128, dropout: 0.3, epochs: 10, batch_size: 16,
      learning_rate: 0.002}
    ridge:
      penalties: [0.0003, 0.001, 0.003]
      nuisance: false
    svm: {c: 0.05}
    column: null
    normalisation: corpus
    adaptation: none
    task: classification
    selector: prototypicality
    learner: svm
    quadrants: false
    categories: false
    augment: []
    soft_labels: false
    study: cross_corpus
    preset: null
    corpora: null
    train: null
    test: null
    features: emo_large
    dimensions: [arousal, valence]
    classes: null
    training: [single]
    split: null
    folds: 5
    seeds: null
    percents: [25, 50, 75, 100]
    conditions: []
    shots: []
    draws: 5
    compare_layers: false
    descriptors: false
    advice: false
    grid: null
    predictions: null
    model: null
    codes: {}
    ensemble: null
    scale: null
    test_audio_used: null
  fused:
    study: fusion
    corpora: null
    dimensions: [arousal, valence]
    features: frames
    seeds: null
    protocol: nested
    folds: null
    inner_folds: 5
    percents: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
    fixed_percents: {}
    neighbours: 5
    mixture: {components: 128, frames: 200000, variance_floor: 0.001, iterations: 100}
    fisher: {signed_sqrt: true, l2: true}
    svr: {c: 1.0, epsilon: 0.1}
baseline: null
published: {}
group_by: [sex]
grids: {}
feature_sets: {}
mapping:
  anger: {arousal: high, valence: negative}
  fear: {arousal: high, valence: negative}
  happiness: {arousal: high, valence: positive}
  surprise: {arousal: high, valence: positive}
  neutral: {arousal: low, valence: positive}
  calm: {arousal: low, valence: positive}
  sadness: {arousal: low, valence: negative}
  boredom: {arousal: low, valence: negative}
  disgust: {arousal: low, valence: negative}
unusable: stop
gpus: 0
gpu_partition: null
seed: 0
results: results
cache: null
forking: true
