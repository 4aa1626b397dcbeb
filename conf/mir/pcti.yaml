# Predicted continuous importance.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor: ${predictor}
prefer_measured: false
folds: 5
use_uncaptioned: true
