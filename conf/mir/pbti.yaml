# Predicted binary importance.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor:
  _target_: tagimp.importance.berg.Berg
prefer_measured: false
folds: 5
use_uncaptioned: true
