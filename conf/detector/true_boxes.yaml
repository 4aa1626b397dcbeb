_target_: tagimp.api.boxes.TrueBoxes
