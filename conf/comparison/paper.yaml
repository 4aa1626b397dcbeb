# The second paper's runs: its two models, each re-ranked in every way.
defaults:
  - reranking
  - /captioner@lstm: lstm
  - /pretrain@alone: small
  - /pretrain@pretrained: paper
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
