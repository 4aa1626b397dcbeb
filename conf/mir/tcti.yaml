# True continuous importance: the upper bound of pcti.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor:
  _target_: tagimp.importance.baselines.Measured
prefer_measured: false
folds: 5
use_uncaptioned: true
