_target_: tagimp.experiments.stages.features.FeatureStage
