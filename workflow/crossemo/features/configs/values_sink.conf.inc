; Writes a level's values. The sink of the opensmile package also lists their names for every
; clip, in quadratic time, which is half the cost of emo_large.

[componentInstances:cComponentManager]
instance[values].type = cHtkSink

[values:cHtkSink]
reader.dmLevel = \cm[sinkLevel{func}:the level to write]
filename = \cm[valuesFile{?}:the file to write]
