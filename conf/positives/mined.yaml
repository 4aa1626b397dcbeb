_target_: tagimp.concepts.mining.Mined
text_weight: 0.75  # of the concept's text vector in the final model, against the SVMs' 1
