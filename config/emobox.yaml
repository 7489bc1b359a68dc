# EmoBox's six RAVDESS folds, with all eight emotions. docs/results.md has the results.
#
# Clone github.com/emo-box/EmoBox (we used commit 08280f2) into data/emobox. Its files expect
# RAVDESS's folders Actor_01 to Actor_24 in
# data/emobox/downloads/ravdess/audio/Audio_Speech_Actors_01-24.
#
#     snakemake tables --configfile config/emobox.yaml

corpora:
  ravdess:
    # A fold's training file lists the clips of the other five test files.
    sheet: data/emobox/data/ravdess/fold_*/ravdess_test_fold_*.jsonl
    path: data/emobox
    pattern: "Actor_{speaker}/*"
    title: RAVDESS, in the folds of EmoBox
    licence: CC BY-NC-SA 4.0
    citation: >-
      Livingstone and Russo (2018). The Ryerson Audio-Visual Database of Emotional Speech and Song
      (RAVDESS). PLoS ONE 13(5), e0196391. Ma et al. (2024). EmoBox: multilingual multi-corpus
      speech emotion recognition toolkit and benchmark. Interspeech.

experiments:
  # No test audio, as in EmoBox.
  alone: {preset: best, dimensions: [emotion], folds: sheet, adaptation: none}
  # With the test speakers' unlabelled audio, which EmoBox's entries did not have.
  speakers: {preset: best, dimensions: [emotion], folds: sheet}
