# As the paper's, but only the half that did not train is searched: memorising earns nothing.
_target_: tagimp.data.splits.RandomProtocol
seed: ${seed}
search_training: false
