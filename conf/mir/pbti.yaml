# Predicted binary importance.
predictor:
  _target_: tagimp.importance.berg.Berg
prefer_measured: false
folds: 5
use_uncaptioned: true
