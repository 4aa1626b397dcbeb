_target_: tagimp.importance.baselines.Prior
