# The second paper's runs: the noisy track, then the clean track.
defaults:
  - /captioner@lstm: lstm
  - /pretrain@alone: small
  - /pretrain@pretrained: paper
  - /rerank@none: none
  - /rerank@hierse: hierse
  - /rerank@svm: svm
  - /rerank@given: given
  - _self_

small_set: 500
alone:
  small_set: ${comparison.small_set}
pretrained:
  small_set: ${comparison.small_set}

models:
  small set:
    captioner: ${comparison.lstm}
    pretrain: ${comparison.alone}
  fine-tuned:
    captioner: ${comparison.lstm}
    pretrain: ${comparison.pretrained}
reranks:
  - ${comparison.none}
  - ${comparison.hierse}
  - ${comparison.svm}
  - ${comparison.given}
