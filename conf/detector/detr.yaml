_target_: tagimp.api.boxes.DetrBoxes
name: facebook/detr-resnet-50
threshold: 0.7
