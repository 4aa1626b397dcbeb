# True binary importance: the upper bound of pbti.
predictor:
  _target_: tagimp.importance.baselines.BinaryTrue
prefer_measured: false
folds: 5
use_uncaptioned: true
