# Predicted continuous importance.
predictor: ${predictor}
prefer_measured: false
folds: 5
use_uncaptioned: true
