# Both papers on their own ten corpora, for someone who holds the licences.
#
#     snakemake --configfile config/papers.yaml
#
# Supply the paths and sheets below, and delete the corpora that you lack, here and under
# `experiments`. Keep the names: the published tables are printed beside the results by them.
# EmoDB aside, none of these corpora has been run with crossemo.
#
# No public file layout is known for the corpora that take a sheet. A sheet has the columns `file`,
# `speaker` and `emotion`, and `start` and `end` where a file holds several turns. The comments give
# the labels with the papers' counts; docs/corpora.md has the rest.

# The categories that several corpora share. Schuller et al., section 2.
mapping:
  anger: {arousal: high, valence: negative}
  fear: {arousal: high, valence: negative}
  happiness: {arousal: high, valence: positive}
  surprise: {arousal: high, valence: positive}
  neutral: {arousal: low, valence: positive}
  sadness: {arousal: low, valence: negative}
  boredom: {arousal: low, valence: negative}
  disgust: {arousal: low, valence: negative}

corpora:
  abc:
    title: ABC
    language: German
    style: acted
    citation: >-
      Schuller, Wimmer, Arsic, Rigoll and Radig (2007). Audiovisual behavior modeling by combined
      feature spaces. ICASSP, 733-736.
    sheet: data/abc/labels.csv
    mapping:
      aggressive: {arousal: high, valence: negative} # 95
      cheerful: {arousal: high, valence: positive} # 105
      # The paper's prose calls it negative, but its Table 1 counts it as positive.
      intoxicated: {arousal: high, valence: positive} # 33
      nervous: {arousal: high, valence: negative} # 93
      neutral: {arousal: low, valence: positive} # 79
      tired: {arousal: low, valence: negative} # 25

  avic:
    title: AVIC
    language: English
    style: natural
    citation: >-
      Schuller et al. (2009). Being Bored? Recognising Natural Interest by Extensive Audiovisual
      Integration for Real-Life Application. Image and Vision Computing 27, 1760-1774.
    sheet: data/avic/labels.csv
    # Levels of interest.
    mapping:
      loi1: {arousal: low, valence: negative} # 553
      loi2: {arousal: high, valence: positive} # 2,279
      loi3: {arousal: high, valence: positive} # 170

  # anger 85, happiness 86, neutral 85, sadness 84, surprise 79
  des:
    title: DES
    language: Danish
    style: acted
    citation: >-
      Engberg and Hansen (2007). Documentation of the Danish Emotional Speech Database DES. Aalborg
      University.
    sheet: data/des/labels.csv

  # 493 of the paper's 494 clips. It is downloaded unless you add its `path`.
  emodb: {recipe: emodb, subset: paper}

  # The paper has 1,277 clips and does not list them, so the recipe may give a few more.
  enterface: {recipe: enterface, path: data/enterface}

  sal:
    title: SAL
    language: English
    style: natural
    sheet: data/sal/labels.csv
    # Quadrants. With ratings in the sheet instead, replace this by their `scale` and VAM's mapping.
    mapping:
      q1: {arousal: high, valence: positive} # 459
      q2: {arousal: low, valence: positive} # 320
      q3: {arousal: low, valence: negative} # 564
      q4: {arousal: high, valence: negative} # 349

  susas:
    title: SUSAS
    language: English
    style: natural
    citation: >-
      Hansen and Bou-Ghazale (1997). Getting Started with SUSAS: A Speech Under Simulated and Actual
      Stress Database. Eurospeech, 1743-1746.
    # The speech under actual stress only. Its SPHERE files are read as they are.
    sheet: data/susas/labels.csv
    mapping:
      high stress: {arousal: high, valence: negative} # 1,202
      # The paper's prose calls it negative, but its Table 1 counts it as positive.
      medium stress: {arousal: high, valence: positive} # 1,276
      neutral: {arousal: low, valence: positive} # 701
      scream: {arousal: high, valence: negative} # 414

  # Ratings from -1 to 1, cut at 0. The release has 947 clips, and the paper 946.
  # A rating on the threshold takes the class of neutral; in the paper's quadrants it is negative.
  vam: {recipe: vam, path: data/vam, mapping: {neutral: {valence: negative}}}

  # The next two take a row per utterance: `file`, `start`, `end`, `item` (one actor in one
  # session), `speaker`, `group` (the dyad), and the raters' mean `arousal` and `valence` on 1-5.
  # Dyads that share an actor must be one group.
  creativeit: # 90 items
    title: USC CreativeIT
    language: English
    style: improvised
    sheet: data/creativeit/labels.csv
    scale: [1, 5]

  ntua: # 204 items
    title: NTUA Emotion database
    language: Mandarin
    style: improvised
    sheet: data/ntua/labels.csv
    scale: [1, 5]

experiments:
  # Schuller, Zhang, Weninger and Rigoll (2011).
  paper:
    study: cross_corpus
    corpora: [abc, avic, des, emodb, enterface, sal, susas, vam]

  # Chang and Lee (2017), with nothing fitted on the held-out dyad.
  fusion:
    study: fusion
    corpora: [creativeit, ntua]

  # The same as published, with the percentages of their Table 2.
  fusion_published:
    study: fusion
    corpora: [creativeit, ntua]
    protocol: published
    fixed_percents:
      creativeit:
        arousal: {MP: 80, DC: 80, DX: 30, DO: 30}
        valence: {MP: 50, DC: 70, DX: 90, DO: 70}
      ntua:
        arousal: {MP: 30, DC: 50, DX: 80, DO: 90}
        valence: {MP: 50, DC: 90, DX: 90, DO: 90}
