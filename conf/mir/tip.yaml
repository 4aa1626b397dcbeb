# Measured importance where there are captions, and predicted importance elsewhere.
predictor: ${predictor}
prefer_measured: true
folds: 5
use_uncaptioned: true
