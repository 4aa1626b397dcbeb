_target_: tagimp.concepts.selection.ByTagrel
share: 0.5  # of a concept's candidates
most: 1000
neighbour_share: 0.02  # of the images
