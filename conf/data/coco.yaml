_target_: tagimp.experiments.datamodules.CocoModule
root: null  # downloads COCO 2017
parts: [val]
limit: null  # use only the first so many images
captioned: 1  # the share of the training images that keep their captions
