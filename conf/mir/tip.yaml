# Measured importance where there are captions, and predicted importance elsewhere.
_target_: tagimp.experiments.stages.tag_weights.TagWeights
predictor: ${predictor}
prefer_measured: true
folds: 5
use_uncaptioned: true
