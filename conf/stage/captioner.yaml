_target_: tagimp.experiments.stages.captioner.CaptionerStage
