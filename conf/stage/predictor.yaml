_target_: tagimp.experiments.stages.predictor.PredictorStage
