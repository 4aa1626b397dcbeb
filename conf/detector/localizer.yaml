_target_: tagimp.api.locating.LocalizerBoxes
threshold: 0.35
trained_by:
  _target_: tagimp.experiments.stages.localizer.LocalizerStage
