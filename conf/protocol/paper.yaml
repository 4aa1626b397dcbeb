# A tenth of the images are queries, half of the rest train, and all of the rest are searched.
_target_: tagimp.data.splits.RandomProtocol
seed: ${seed}
search_training: true
