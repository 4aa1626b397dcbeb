_target_: tagimp.experiments.tasks.concepts.ConceptTask
classifier: svm  # or hierse, with no training; or localizer, from the patches
