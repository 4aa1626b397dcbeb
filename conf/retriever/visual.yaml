_target_: tagimp.retrieval.neighbours.Visual
