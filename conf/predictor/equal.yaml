_target_: tagimp.importance.baselines.Equal
