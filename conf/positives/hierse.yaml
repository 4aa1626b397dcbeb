_target_: tagimp.concepts.selection.ByHierse
share: 0.5  # of a concept's candidates
most: 1000
