_target_: tagimp.retrieval.learned.Learned
landmarks: 3072
ridge: 0.1
