defaults:
  - cca
  - _self_

_target_: tagimp.retrieval.kcca.KernelCca
landmarks: 2048
