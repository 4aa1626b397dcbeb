# The second paper's: Show and Tell.
_target_: tagimp.captions.show_and_tell.ShowAndTell
width: 512
dropout: 0.5
learning_rate: 4e-4
fine_tuning_rate: 4e-5
longest: 16  # words in a sentence
fewest_uses: 5  # for a word to be known
most_words: 10000
batch_size: 64
patience: 2  # epochs without a better validation loss
epochs: 60

decoding:
  width: 10  # sentences in a beam
