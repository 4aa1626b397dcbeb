_target_: tagimp.concepts.selection.ByHierseAndSvm
ends: 20
