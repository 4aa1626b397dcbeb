# What the extra captions and importance earn. Each row is trained anew.
defaults:
  - /captioner@guided: guided
  - /pretrain@photos_only: none
  - _self_

models:
  ours: {}
  no extra captions:
    captioner: ${comparison.guided}
    pretrain: ${comparison.photos_only}
  equal weights:
    changes: {captioner: {equal_weights: true}}
reranks: null
