_target_: tagimp.importance.ssvm.Ssvm
levels: 2
c: null  # for each image; null chooses it on a validation split
tolerance: 0.03
iterations: 100
pairs: 20000
node_budget: 100000
