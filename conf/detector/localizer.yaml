_target_: tagimp.api.locating.LocalizerBoxes
threshold: 0.25
trained_by:
  _target_: tagimp.experiments.stages.localizer.LocalizerStage
