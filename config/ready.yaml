# The models that ship with crossemo: ready/arousal, ready/valence and ready/emotion. They learn from
# the five emotional corpora whose licences allow it and from plain reading, and are scored on six others.
#
#     make ready
#
# That also sets them for everyday speech and checks them. Beside the acted corpora it needs, under data/:
#
#     speechocean  WAVE/ of github.com/jimbozhang/speechocean762
#     esc10        github.com/karolpiczak/ESC-10
#     rooms        Rooms/ of github.com/itsmusician/IR-Library
#     commands     data/speech/clean/ of github.com/Picovoice/speech-to-intent-benchmark
#     coraa        as its recipe reads it
#     visec        ViSEC's clips, and a labels.csv of `file`, `speaker` and `emotion`. The shipped
#                  cards used the 646 clips that github.com/nguyenky092006/DAP391m_Group3_FA26 validates on.
#
# The last four serve only the checks.

corpora:
  banglaser: {recipe: banglaser, path: data/banglaser}
  crema_d: {recipe: crema_d, path: data/crema_d, sample: 2000}
  emodb: {recipe: emodb, path: data/emodb}
  javanese: {recipe: javanese, path: data/javanese}
  speechocean: {recipe: speechocean, path: data/speechocean, sample: 600}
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
    train: [banglaser, crema_d, emodb, javanese, speechocean, ysed]
    # Taken as neutral, speechocean's reading would cost about 8 points on acted speech.
    ridge: {nuisance: true}
    augment: [{crop: 3, noise: 15, noise_spread: 10, noise_files: resources/ready_noise}]
    test: [aesdd, emotale, nemo, ravdess, tess, turev]
    dimensions: [arousal, valence, emotion]
    classes: [anger, happiness, neutral, sadness]
