_target_: tagimp.experiments.stages.measure.MeasureStage
