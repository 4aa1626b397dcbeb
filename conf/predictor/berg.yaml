_target_: tagimp.importance.berg.Berg
penalty: null  # chosen on a validation split
