# task=captions has a row for each model and each way of re-ranking.
models: null  # captioner= and pretrain=
reranks: null  # rerank=
