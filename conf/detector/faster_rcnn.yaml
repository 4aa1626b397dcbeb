_target_: tagimp.api.boxes.FasterRcnnBoxes
checkpoint: null  # torchvision's COCO weights
threshold: 0.5
