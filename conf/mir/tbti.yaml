# True binary importance: the upper bound of pbti.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor:
  _target_: tagimp.importance.baselines.BinaryTrue
prefer_measured: false
folds: 5
use_uncaptioned: true
