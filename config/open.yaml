# The first paper's protocol on eight open corpora: 14,903 clips, 10.1 hours.
#
#     snakemake --configfile config/open.yaml
#
# Each corpus is downloaded from its makers, whose licence is shown then. Several allow no
# commercial use; docs/corpora.md lists them. To use a copy of your own, add its `path`:
#
#     emodb: {recipe: emodb, path: data/emodb}

corpora:
  emodb: {recipe: emodb}
  emotale: {recipe: emotale}
  javanese: {recipe: javanese}
  nemo: {recipe: nemo}
  ravdess: {recipe: ravdess}
  tess: {recipe: tess}
  turev: {recipe: turev}
  ysed: {recipe: ysed}

experiments:
  paper: {study: cross_corpus}
