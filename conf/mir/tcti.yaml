# True continuous importance: the upper bound of pcti.
predictor:
  _target_: tagimp.importance.baselines.Measured
prefer_measured: false
folds: 5
use_uncaptioned: true
