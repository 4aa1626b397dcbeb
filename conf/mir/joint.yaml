# As tip, but on the images without captions the predictor and the retriever teach each other.
_target_: tagimp.experiments.stages.joint.JointWeights
predictor: ${predictor}
prefer_measured: true
folds: 5
use_uncaptioned: true
retriever_share: 0.4
