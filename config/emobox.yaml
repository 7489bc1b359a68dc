# EmoBox's own folds of five corpora, with all their emotions and, as there, no test audio.
# docs/results.md has the results.
#
# Clone github.com/emo-box/EmoBox (we used commit 08280f2) into data/emobox. Its files say where
# under data/emobox/downloads they expect each corpus's audio.
#
#     snakemake tables --configfile config/emobox.yaml

# Of the CREMA-D clips that EmoBox lists, one is silent and one has another name in the corpus.
unusable: leave_out

corpora:
  # A fold's training file lists the clips of the other test files.
  ravdess:
    sheet: data/emobox/data/ravdess/fold_*/ravdess_test_fold_*.jsonl
    path: data/emobox
    pattern: "Actor_{speaker}/*"
    licence: CC BY-NC-SA 4.0
    citation: Livingstone and Russo (2018), in the folds of EmoBox (Ma et al. 2024).
  emodb:
    sheet: data/emobox/data/emodb/fold_*/emodb_test_fold_*.jsonl
    path: data/emobox
    pattern: "wav/{speaker:2}*"
    codes: {emotion: {boredem: boredom}}
    licence: CC BY 4.0
    citation: Burkhardt et al. (2005), in the folds of EmoBox (Ma et al. 2024).

  # These have one split.
  aesdd:
    sheet: data/emobox/data/aesdd/fold_1/*.jsonl
    path: data/emobox
    pattern: '\w+ \(0?(?P<speaker>\d)\)\w?'
    codes:
      emotion: {a: anger, d: disgust, f: fear, h: happiness, s: sadness}
      sheet: {aesdd_train_fold_1: train, aesdd_test_fold_1: test}
    licence: Non-commercial research
    citation: Vryzas et al. (2018), in the split of EmoBox (Ma et al. 2024).
  crema_d:
    sheet: data/emobox/data/cremad/fold_1/*.jsonl
    path: data/emobox
    pattern: "{speaker}_*"
    codes: {sheet: {cremad_train_fold_1: train, cremad_test_fold_1: test}}
    licence: ODbL 1.0
    citation: Cao et al. (2014), in the split of EmoBox (Ma et al. 2024).
  turev:
    sheet: data/emobox/data/turevdb/fold_1/*.jsonl
    path: data/emobox
    pattern: "{speaker}_*"
    codes: {sheet: {turevdb_train_fold_1: train, turevdb_test_fold_1: test}}
    licence: CC BY-NC-ND 4.0
    citation: Canpolat et al. (2020), in the split of EmoBox (Ma et al. 2024).

experiments:
  ravdess: &folds
    {preset: best, adaptation: none, dimensions: [emotion], corpora: [ravdess], folds: sheet}
  emodb: {<<: *folds, corpora: [emodb]}
  aesdd: &split
    {preset: best, adaptation: none, dimensions: [emotion], corpora: [aesdd], split: sheet}
  crema_d: {<<: *split, corpora: [crema_d]}
  turev: {<<: *split, corpora: [turev]}

  # Those of RAVDESS alone keep speakers apart. These folds do, and train on as large a share.
  emodb_by_speaker: {<<: *folds, corpora: [emodb], folds: 5}
  aesdd_by_speaker: {<<: *folds, corpora: [aesdd], folds: 4}
  crema_d_by_speaker: {<<: *folds, corpora: [crema_d], folds: 4}
  turev_by_speaker: {<<: *folds, corpora: [turev], folds: 4}
