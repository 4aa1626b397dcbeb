_target_: tagimp.concepts.bootstrap.Ensemble
rounds: 10
cost: 1.0
ratio: 1
fewest: 1
