defaults:
  - siglip
  - _self_

name: facebook/dinov2-small
text: sentence-transformers/all-MiniLM-L6-v2
