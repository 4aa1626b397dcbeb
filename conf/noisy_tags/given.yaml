_target_: tagimp.experiments.stages.concepts_tags.GivenTags
