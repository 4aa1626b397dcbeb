_target_: tagimp.concepts.selection.NoSelection
