# Every tag of an image weighs the same.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor:
  _target_: tagimp.importance.baselines.Equal
prefer_measured: false
folds: 5
use_uncaptioned: true
