# The second paper's baseline: the small set alone.
defaults:
  - none
  - _self_

small_set: 500
