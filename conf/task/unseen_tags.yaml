_target_: tagimp.experiments.tasks.unseen_tags.UnseenTagsTask
folds: 5
every: 4
first: ${seed}
