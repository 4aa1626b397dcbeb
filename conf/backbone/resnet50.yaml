defaults:
  - siglip
  - _self_

name: resnet50.a1_in1k
text: sentence-transformers/all-MiniLM-L6-v2
