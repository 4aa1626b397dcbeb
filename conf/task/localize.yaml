_target_: tagimp.experiments.tasks.localize.LocalizeTask
photos: 300
show: [patches, whole_image]  # null shows all; the paper's runs take seconds a photo
runs:
  patches: {_partial_: true, _target_: tagimp.experiments.stages.localizer.LocalizerStage}
  whole_image: {_partial_: true, _target_: tagimp.experiments.stages.localizer_baselines.WholeImage}
  # A least score for one concept: +task.runs.svm_md2.thresholds.person=0
  hierse_md1: &hierse
    _partial_: true
    _target_: tagimp.experiments.stages.localizer_baselines.HierseRun
    minimum: 1
  hierse_md2: {<<: *hierse, minimum: 2}
  hierse_md3: {<<: *hierse, minimum: 3}
  svm_md1: &svm
    _partial_: true
    _target_: tagimp.experiments.stages.localizer_baselines.SvmRun
    minimum: 1
  svm_md2: {<<: *svm, minimum: 2}
  svm_md3: {<<: *svm, minimum: 3}
  svm_md2_nostar: {<<: *svm, minimum: 2, overfired: 2}
  svm_md3_nostar: {<<: *svm, minimum: 3, overfired: 2}
