"""Sentences for photos: the second paper's LSTM, ours, beam search and re-ranking."""
