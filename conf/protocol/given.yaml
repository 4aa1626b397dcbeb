# The data's own split. Its test images are both the queries and the images searched.
_target_: tagimp.data.splits.GivenProtocol
seed: ${seed}
