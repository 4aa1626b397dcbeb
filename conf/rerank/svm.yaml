name: svm
by: {_target_: tagimp.experiments.tasks.captions_rerank.BySvm}
