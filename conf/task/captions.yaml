_target_: tagimp.experiments.tasks.captions.CaptionTask
examples: 12  # test photos in the report
