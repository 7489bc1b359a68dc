# The second paper's study on two corpora that share no speaker, sentence or rater: EmoTale's Danish
# clips and a seeded sample of CREMA-D's English ones. docs/results.md has the results.
#
#     snakemake --configfile config/independent_pair.yaml
#
# Nobody rated CREMA-D's arousal or valence. Its ratings are derived: each listener's vote for a
# category counts as the end of the scale that the category maps to.

corpora:
  danish: {recipe: emotale, path: data/emotale, language: Danish, where: {language: Danish}}
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 600}

experiments:
  fisher: {study: fusion, folds: 6}
  encoder: {study: fusion, folds: 6, features: w2v-bert-2.0}
