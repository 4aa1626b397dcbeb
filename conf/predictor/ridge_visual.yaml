_target_: tagimp.importance.ridge.Ridge
semantic: false
penalty: null  # chosen on a validation split
