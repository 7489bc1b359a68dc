; Lists a level's names, once per job.

[componentInstances:cComponentManager]
instance[names].type = cExternalSink

[names:cExternalSink]
reader.dmLevel = \cm[sinkLevel{func}:the level to list]
