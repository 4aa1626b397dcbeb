_target_: tagimp.importance.baselines.BinaryTrue
