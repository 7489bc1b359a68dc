# The second paper's study on real speech: EmoTale's English clips of speakers 1 to 10 against its
# Danish clips of speakers 11 to 19. Each side has 225 clips, and no speaker is on both.
#
#     snakemake --configfile config/emotale.yaml
#
# Without `path`, the corpus is downloaded from its makers. docs/results.md has the results.

corpora:
  english:
    recipe: emotale
    path: data/emotale
    language: English
    where: {language: English, speaker: [1, 3, 4, 5, 6, 7, 8, 9, 10]}
  danish:
    recipe: emotale
    path: data/emotale
    language: Danish
    where: {language: Danish, speaker: [11, 12, 13, 14, 15, 16, 17, 18, 19]}

experiments:
  nested: {study: fusion}
  published: {study: fusion, protocol: published}
  half: {study: fusion, protocol: published, percents: [50]}
