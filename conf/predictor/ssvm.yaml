_target_: tagimp.importance.ssvm.Ssvm
levels: 11
extended: true  # false keeps to the paper's features
c: null  # for each image; null chooses it on a validation split
tolerance: 0.02
iterations: 150
pairs: 20000
node_budget: 100000
