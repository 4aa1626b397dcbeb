# @package _global_
# The shipped captioner. It wants many more captions: pretrain.data=DATA/coco-annotations
defaults:
  - override /captioner: guided

captioner:
  dropout: 0.1
  epochs: 4
