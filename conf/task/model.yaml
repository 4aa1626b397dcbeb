_target_: tagimp.experiments.tasks.saved_model.SavedModelTask
model: null  # a folder; null is the model that ships
