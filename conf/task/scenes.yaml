_target_: tagimp.experiments.tasks.scenes.SceneAgreement
phrases: scene-phrases.csv  # columns: image, phrase
