; Frame-level descriptors that emo_large.conf and frames.conf share.
; Needs: a level `frames` of 25 ms frames.
; Makes: the levels `magnitudes`, `energy`, `mel`, `mfcc` and `pitch`.

[componentInstances:cComponentManager]
instance[emphasis].type = cVectorPreemphasis
instance[window].type = cWindower
instance[fft].type = cTransformFFT
instance[magnitudes].type = cFFTmagphase
instance[energy].type = cEnergy
instance[mel].type = cMelspec
instance[mfcc].type = cMfcc
instance[autocorrelation].type = cAcf
instance[cepstrum].type = cAcf
instance[pitch].type = cPitchACF

[emphasis:cVectorPreemphasis]
reader.dmLevel = frames
writer.dmLevel = emphasised
k = 0.97

[window:cWindower]
reader.dmLevel = emphasised
writer.dmLevel = windowed
winFunc = ham

[fft:cTransformFFT]
reader.dmLevel = windowed
writer.dmLevel = spectrum
zeroPadSymmetric = 0

[magnitudes:cFFTmagphase]
reader.dmLevel = spectrum
writer.dmLevel = magnitudes

[energy:cEnergy]
reader.dmLevel = windowed
writer.dmLevel = energy
rms = 0
log = 1
htkcompatible = 0

[mel:cMelspec]
reader.dmLevel = magnitudes
writer.dmLevel = mel
nameAppend = melspec
nBands = 26
lofreq = 0
hifreq = 8000
usePower = 0
htkcompatible = 1

[mfcc:cMfcc]
reader.dmLevel = mel
writer.dmLevel = mfcc
copyInputName = 0
firstMfcc = 0
lastMfcc = 12
cepLifter = 22
htkcompatible = 1

[autocorrelation:cAcf]
reader.dmLevel = magnitudes
writer.dmLevel = autocorrelation
usePower = 1
acfCepsNormOutput = 0

[cepstrum:cAcf]
reader.dmLevel = magnitudes
writer.dmLevel = cepstrum
usePower = 1
cepstrum = 1
acfCepsNormOutput = 0
absCepstrum = 1
oldCompatCepstrum = 1

[pitch:cPitchACF]
reader.dmLevel = autocorrelation;cepstrum
writer.dmLevel = pitch
copyInputName = 0
processArrayFields = 0
maxPitch = 500
voicingCutoff = 0.55
voiceProb = 1
F0 = 1
F0env = 1
