_target_: tagimp.concepts.localizer.PatchLocalizer
epochs: 2
learning_rate: 5.0e-4
levels: [0.45, 0.25, 0.7]  # the shares of a map's peak at which boxes are cut
most_concepts: 12  # that one photo gets boxes for
