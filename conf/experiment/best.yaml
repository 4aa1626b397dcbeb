# @package _global_
# Our strongest parts. They need no detector, and take any tag.
defaults:
  - best_concepts
  - best_captioner
  - override /backbone: siglip
  - override /predictor: transformer
  - override /retriever: learned
  - override /mir: tip
