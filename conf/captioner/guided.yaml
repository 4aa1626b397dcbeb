# Ours: an LSTM guided by the estimated importance of tags and words.
_target_: tagimp.captions.guided.Guided
width: 384
word_width: 256
guide_words: 1000  # the commonest words, whose rates are estimated
landmarks: 3200  # training photos that the estimator compares a photo with
equal_weights: false  # true hides how much each tag and word matters
noise: 0.5  # in the estimates imagined for pretrain.data, whose pixels are not read
dropout: 0.4
learning_rate: 3e-3
fine_tuning_rate: 3e-4
longest: 16  # words in a sentence
fewest_uses: 5  # for a word to be known
most_words: 3500
batch_size: 128
patience: 4  # epochs without a better validation loss
epochs: 8

# Changing these retrains nothing.
decoding:
  width: 16  # sentences in a beam
  word_bonus: 0.6  # added to the log probability for each word
  repeat_penalty: 3  # taken off for saying a content word again
  samples: 48  # the beam is ranked by its CIDEr against so many random sentences
  temperature: 0.8  # of those
  overlap_weight: 8  # of the words shared with them, beside that CIDEr
  absent_penalty: 2.5  # taken off for each named tag, times the chance that it is absent
