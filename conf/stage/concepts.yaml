_target_: tagimp.experiments.stages.concepts.ConceptStage
