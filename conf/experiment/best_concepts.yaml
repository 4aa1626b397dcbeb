# @package _global_
# Our strongest concept learner, whose examples also train the localizer.
defaults:
  - override /positives: mined
  - override /negatives: bootstrap
  - override /localizer: patches
