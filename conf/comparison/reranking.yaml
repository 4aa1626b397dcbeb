# captioner= as it is, on the second paper's noisy track, and on its clean track.
defaults:
  - /rerank@none: none
  - /rerank@hierse: hierse
  - /rerank@svm: svm
  - /rerank@given: given
  - _self_

models: null
reranks:
  - ${comparison.none}
  - ${comparison.hierse}
  - ${comparison.svm}
  - ${comparison.given}
