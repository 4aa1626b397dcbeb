_target_: tagimp.experiments.tasks.retrieval.RetrievalComparison
direction:
  _target_: tagimp.retrieval.directions.TagsToImage
