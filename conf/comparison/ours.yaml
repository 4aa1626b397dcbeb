# The plain LSTM against captioner=, and what the latter's decoding earns.
defaults:
  - /captioner@lstm: lstm
  - /pretrain@photos_only: none
  - _self_

models:
  plain lstm:
    captioner: ${comparison.lstm}
    pretrain: ${comparison.photos_only}
  ours: {}
  ours, beam search alone:
    changes: {captioner: {decoding: {width: 3, word_bonus: 0, samples: 0, absent_penalty: 0}}}
reranks: null
