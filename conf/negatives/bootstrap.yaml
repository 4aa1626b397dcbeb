_target_: tagimp.concepts.bootstrap.NegativeBootstrap
rounds: 10
cost: 1.0
ratio: 1
fewest: 1
pool: 10
suspects: 0.01
