# The clean track: the test photos' true tags are given.
name: clean track
by: {_target_: tagimp.experiments.tasks.captions_rerank.ByGiven}
