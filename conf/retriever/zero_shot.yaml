_target_: tagimp.retrieval.zero_shot.ZeroShot
tuned_for: ${hydra:runtime.choices.task}  # at its best for each task
