_target_: tagimp.experiments.tasks.concepts.ConceptTask
zero_shot: false  # true scores HierSE alone
