_target_: tagimp.experiments.tasks.importance.ImportanceTask
folds: 5
