; Takes 16 kHz mono 16-bit samples from memory. Makes: the level `wave`.

[componentInstances:cComponentManager]
instance[samples].type = cExternalAudioSource

[samples:cExternalAudioSource]
writer.dmLevel = wave
writer.levelconf.isRb = 0
writer.levelconf.growDyn = 1
sampleRate = 16000
nBits = 16
channels = 1
