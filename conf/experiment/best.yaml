# @package _global_
# Our strongest parts. They need no detector, and take any tag.
defaults:
  - override /backbone: siglip
  - override /predictor: transformer
  - override /retriever: learned
  - override /mir: joint
