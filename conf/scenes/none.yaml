_target_: tagimp.experiments.tag_sources.NoScenes
