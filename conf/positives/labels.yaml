_target_: tagimp.concepts.selection.TrueLabels
