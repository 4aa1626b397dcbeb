# captioner= against the plain LSTM, and then without each of its parts.
defaults:
  - /captioner@lstm: lstm
  - /captioner@guided: guided
  - /pretrain@photos_only: none
  - _self_

models:
  plain lstm:
    captioner: ${comparison.lstm}
    pretrain: ${comparison.photos_only}
  ours: {}
  no extra captions:
    captioner: ${comparison.guided}
    pretrain: ${comparison.photos_only}
  equal weights:
    changes: {captioner: {equal_weights: true}}
  no absent penalty:
    changes: {captioner: {decoding: {absent_penalty: 0}}}
  beam search alone:
    changes: {captioner: {decoding: {width: 3, word_bonus: 0, samples: 0, absent_penalty: 0}}}
reranks: null
