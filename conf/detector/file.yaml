_target_: tagimp.api.boxes.FileBoxes
path: null  # a COCO results file
threshold: 0.5
