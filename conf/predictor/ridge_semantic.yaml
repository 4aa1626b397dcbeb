_target_: tagimp.importance.ridge.Ridge
semantic: true
penalty: null  # chosen on a validation split
