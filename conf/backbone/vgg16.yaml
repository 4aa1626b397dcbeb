defaults:
  - siglip
  - _self_

name: vgg16.tv_in1k
text: sentence-transformers/all-MiniLM-L6-v2
