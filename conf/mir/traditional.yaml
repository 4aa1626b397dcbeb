# Every tag of an image weighs the same.
predictor:
  _target_: tagimp.importance.baselines.Equal
prefer_measured: false
folds: 5
use_uncaptioned: true
