_target_: tagimp.experiments.tag_sources.GivenScenes
