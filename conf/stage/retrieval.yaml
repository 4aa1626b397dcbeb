_target_: tagimp.experiments.stages.retrieval.RetrievalStage
