name: hierse
by: {_target_: tagimp.experiments.tasks.captions_rerank.ByHierse}
