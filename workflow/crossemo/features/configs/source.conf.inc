; Reads 16 kHz mono samples block by block. Makes: the level `wave`.
; The source of the opensmile package keeps them all, at 80 bytes each: 12 GB for two hours.

[componentInstances:cComponentManager]
instance[samples].type = cWaveSource

[samples:cWaveSource]
writer.dmLevel = wave
filename = \cm[samplesFile{?}:the WAV file to read]
blocksize_sec = 0.1
buffersize_sec = \cm[bufferSeconds{5}:how far back a component may look]
monoMixdown = 1
