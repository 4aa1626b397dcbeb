_target_: tagimp.experiments.tasks.binary.BinaryTask
folds: 4
repeats: 10
