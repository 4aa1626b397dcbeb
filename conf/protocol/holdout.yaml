# For a model that will be used: nine tenths train, and the same tenth tests every task.
_target_: tagimp.data.splits.HoldoutProtocol
seed: ${seed}
