# The second paper's: pre-train on a large set, and fine-tune on the small one.
defaults:
  - small
  - _self_

on_the_rest: true
