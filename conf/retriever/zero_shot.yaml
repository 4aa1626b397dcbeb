_target_: tagimp.retrieval.zero_shot.ZeroShot
