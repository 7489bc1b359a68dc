title: Javanese emotional speech
language: Javanese
style: acted
licence: MIT
citation: 2black0. https://github.com/2black0/sound-emotion-recognition-javanese
clips: 1680
speakers: 10
seconds: 5348
download:
  url: https://github.com/2black0/sound-emotion-recognition-javanese/archive/42760b8b4fce0c1dcbe3c898354fa5f6cc15a030.zip
  only: [dataset, LICENSE]

# dataset/01-02-03_04.wav
pattern: '(?P<speaker>\d\d)-(?P<sentence>\d\d)-(?P<emotion>0[1-6])[_-](?P<take>\d\d)'
codes:
  emotion: {1: neutral, 2: sadness, 3: happiness, 4: surprise, 5: fear, 6: anger}
